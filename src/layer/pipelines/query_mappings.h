/* The heap mappings of a shader with ray queries. Lowering has made its TLASes read-only storage buffers,
 * which the application may map differently, or not at all. */
#ifndef COPPICE_LAYER_PIPELINES_QUERY_MAPPINGS_H
#define COPPICE_LAYER_PIPELINES_QUERY_MAPPINGS_H

#include "layer/core/arena.h"
#include "spirv/lower.h"

/* `head` is the caller's own copy of a stage's or a shader object's create info, and `code` is not lowered.
 */
VkResult query_mappings_translate(Arena *arena, void *head, SpirvWords code);

#endif
