/* What outlives a process and holds lowered shaders must be tied to the layer that lowered them. */
#ifndef COPPICE_LAYER_DEVICE_LOWERING_HASH_H
#define COPPICE_LAYER_DEVICE_LOWERING_HASH_H

#include "layer/core/hash.h"
#include "shared/tlas_descriptor.h"
#include "spirv/lower.h"

/* Changes with the traversal, and with where it finds a TLAS's address. */
static inline uint64_t lowering_hash(void)
{
    const SpirvWords traversal = spirv_trace_library();
    return hash_append_bytes(TLAS_DESCRIPTOR_ADDRESS_OFFSET, traversal.words, traversal.count * sizeof *traversal.words);
}

#endif
