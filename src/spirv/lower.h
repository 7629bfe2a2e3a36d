/* Replaces the ray queries of a SPIR-V module with calls into our traversal. */
#ifndef COPPICE_SPIRV_LOWER_H
#define COPPICE_SPIRV_LOWER_H

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan_core.h>

typedef enum SpirvStatus {
    SPIRV_UNCHANGED, /* the module has no acceleration structure or query: use it as it is */
    SPIRV_LOWERED,
    SPIRV_REFUSED, /* malformed, or beyond us */
    SPIRV_OUT_OF_MEMORY,
} SpirvStatus;

typedef struct SpirvWords {
    const uint32_t *words;
    size_t count;
} SpirvWords;

typedef struct SpirvResult {
    uint32_t *words; /* when lowered; release with spirv_result_free */
    size_t count;
    char error[256]; /* when refused: the cause */
    /* When linked: how deep callables nest, if their long frames limit that. */
    uint32_t reduced_callable_depth;
} SpirvResult;

/* Our shaders are compiled twice. */
typedef enum SpirvForm {
    SPIRV_FORM_32_BIT,
    SPIRV_FORM_64_BIT, /* with COPPICE_64_BIT, which needs shaderInt64 and shaderFloat64 */
} SpirvForm;

/* shaders/trace/library.comp, compiled. */
typedef struct SpirvTraceLibrary {
    SpirvWords code;
    SpirvWords with_shared_stack;    /* always of 32 bits: with doubles it spills on Intel's Skylake */
    uint32_t max_shared_stack_bytes; /* of a workgroup; 0 keeps every stack private */
} SpirvTraceLibrary;

/* With no shared memory allowed. */
SpirvTraceLibrary spirv_trace_library(SpirvForm form);

/* In the result, each TLAS descriptor is a read-only storage buffer that holds the TLAS's address, as
 * shaders/shared/tlas_descriptor.h says. `allocator` may be NULL. */
SpirvStatus spirv_lower(SpirvWords code, SpirvTraceLibrary library, const VkAllocationCallbacks *allocator,
                        SpirvResult *result);
void spirv_result_free(SpirvResult *result, const VkAllocationCallbacks *allocator);

#endif
