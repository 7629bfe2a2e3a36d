#include "layer/pipelines/lowering.h"

#include "layer/core/log.h"
#include "layer/debugging/shader_dump.h"
#include "spirv/lower.h"

#include <inttypes.h>

VkResult lower_shader(Arena *arena, const Device *device, const uint32_t **words, size_t *size)
{
    const VkAllocationCallbacks *allocator = host_callbacks(arena->allocator);
    const SpirvWords original = {*words, *size / sizeof **words};
    SpirvTraceLibrary library = spirv_trace_library(device->physical->spirv_form);
    if (device->physical->shares_stacks)
        library.max_shared_stack_bytes = device->physical->properties.limits.maxComputeSharedMemorySize;
    SpirvResult lowered;
    SpirvStatus status = spirv_lower(original, library, allocator, &lowered);
    if (status == SPIRV_UNCHANGED)
        return VK_SUCCESS;
    if (status == SPIRV_OUT_OF_MEMORY)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    shader_dump(device->instance, original, ".spv", original);
    if (status == SPIRV_REFUSED) {
        instance_log(device->instance, COPPICE_LOG_ERROR, "cannot lower shader %016" PRIx64 ": %s",
                     shader_hash(original), lowered.error);
        return VK_ERROR_INVALID_SHADER_NV;
    }
    shader_dump(device->instance, original, ".lowered.spv", (SpirvWords){lowered.words, lowered.count});
    *size = lowered.count * sizeof **words;
    *words = arena_adopt(arena, lowered.words);
    return *words ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}
