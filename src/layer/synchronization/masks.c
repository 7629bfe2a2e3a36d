#include "layer/synchronization/masks.h"

#include "layer/core/newer_vulkan.h"

#define RAY_TRACING_STAGES                                                                                   \
    (VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR |                                              \
     VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR |                                               \
     VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR)
#define TRANSFER_STAGES                                                                                      \
    (VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT | VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_BLIT_BIT |    \
     VK_PIPELINE_STAGE_2_RESOLVE_BIT | VK_PIPELINE_STAGE_2_CLEAR_BIT)
#define INDIRECT_STAGES (VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT)

#define RAY_TRACING_READS                                                                                    \
    (VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR | VK_ACCESS_2_SHADER_BINDING_TABLE_READ_BIT_KHR)
#define RAY_TRACING_WRITES VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR

/* Vulkan counts serialization as a transfer access, and reading an indirect build's ranges as an indirect
 * command read. Our shaders make both. */
#define NON_SHADER_READS (VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT)
#define NON_SHADER_WRITES VK_ACCESS_2_TRANSFER_WRITE_BIT

/* What a heap mapping reads in these ways, a linked shader reads through an address. */
#define MAPPED_READS (VK_ACCESS_2_UNIFORM_READ_BIT | VK_ACCESS_2_RESOURCE_HEAP_READ_BIT_EXT)
#define STAGES_THAT_TRACE                                                                                    \
    (VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR | VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT)

static bool includes_emulated_stage(VkPipelineStageFlags2 stages, bool transfer_includes_copies)
{
    return stages & RAY_TRACING_STAGES ||
           (transfer_includes_copies && stages & VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT);
}

VkPipelineStageFlags2 translate_stages(VkPipelineStageFlags2 stages, bool transfer_includes_copies)
{
    return includes_emulated_stage(stages, transfer_includes_copies)
               ? (stages & ~RAY_TRACING_STAGES) | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT
               : stages;
}

VkPipelineStageFlags2 translate_stages_for_any_queue(VkPipelineStageFlags2 stages, bool maintenance1)
{
    if (maintenance1 && stages & VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT)
        return VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    return translate_stages(stages, false);
}

VkAccessFlags2 translate_access(VkPipelineStageFlags2 stages, VkAccessFlags2 access,
                                bool transfer_includes_copies)
{
    VkAccessFlags2 result = access & ~(RAY_TRACING_READS | RAY_TRACING_WRITES);
    result |= access & RAY_TRACING_READS ? VK_ACCESS_2_SHADER_READ_BIT : 0;
    result |= access & RAY_TRACING_WRITES ? VK_ACCESS_2_SHADER_WRITE_BIT : 0;
    result |= access & MAPPED_READS && stages & STAGES_THAT_TRACE ? VK_ACCESS_2_SHADER_READ_BIT : 0;

    if (stages & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) {
        /* Unlike a shader's accesses, these are legal on every queue. */
        result |= access & NON_SHADER_READS ? VK_ACCESS_2_MEMORY_READ_BIT : 0;
        result |= access & NON_SHADER_WRITES ? VK_ACCESS_2_MEMORY_WRITE_BIT : 0;
    } else if (includes_emulated_stage(stages, transfer_includes_copies)) {
        result |= access & NON_SHADER_READS ? VK_ACCESS_2_SHADER_READ_BIT : 0;
        result |= access & NON_SHADER_WRITES ? VK_ACCESS_2_SHADER_WRITE_BIT : 0;
        /* An access is valid only beside a stage that supports it. */
        if (!(stages & TRANSFER_STAGES))
            result &= ~(VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT);
        if (!(stages & INDIRECT_STAGES))
            result &= ~VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT;
    }
    return result;
}
