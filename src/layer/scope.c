#include "layer/scope.h"

/* The stage of ray pipelines is here because applications name it even when they have none. */
#define OUR_STAGES                                                                                           \
    (VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR |                                              \
     VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR |                                               \
     VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR)
#define TRANSFER_STAGES                                                                                      \
    (VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT | VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_BLIT_BIT |    \
     VK_PIPELINE_STAGE_2_RESOLVE_BIT | VK_PIPELINE_STAGE_2_CLEAR_BIT)
#define INDIRECT_STAGES (VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT)

#define OUR_READS                                                                                            \
    (VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR | VK_ACCESS_2_SHADER_BINDING_TABLE_READ_BIT_KHR)
#define OUR_WRITES VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR

/* Vulkan counts serialized data as transferred, and an indirect build's counts as read indirectly. */
#define BORROWED_READS (VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT)
#define BORROWED_WRITES VK_ACCESS_2_TRANSFER_WRITE_BIT

static bool includes_ours(VkPipelineStageFlags2 stages, bool transfers_copy)
{
    return stages & OUR_STAGES || (transfers_copy && stages & VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT);
}

VkPipelineStageFlags2 translate_stages(VkPipelineStageFlags2 stages, bool transfers_copy)
{
    return includes_ours(stages, transfers_copy)
               ? (stages & ~OUR_STAGES) | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT
               : stages;
}

VkPipelineStageFlags2 translate_stages_anywhere(VkPipelineStageFlags2 stages, bool maintenance1)
{
    if (maintenance1 && stages & VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT)
        return VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    return translate_stages(stages, false);
}

VkAccessFlags2 translate_access(VkPipelineStageFlags2 stages, VkAccessFlags2 access, bool transfers_copy)
{
    VkAccessFlags2 result = access & ~(OUR_READS | OUR_WRITES);
    result |= access & OUR_READS ? VK_ACCESS_2_SHADER_READ_BIT : 0;
    result |= access & OUR_WRITES ? VK_ACCESS_2_SHADER_WRITE_BIT : 0;

    if (stages & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT) {
        /* Unlike a shader's accesses, these are legal on every queue. */
        result |= access & BORROWED_READS ? VK_ACCESS_2_MEMORY_READ_BIT : 0;
        result |= access & BORROWED_WRITES ? VK_ACCESS_2_MEMORY_WRITE_BIT : 0;
    } else if (includes_ours(stages, transfers_copy)) {
        result |= access & BORROWED_READS ? VK_ACCESS_2_SHADER_READ_BIT : 0;
        result |= access & BORROWED_WRITES ? VK_ACCESS_2_SHADER_WRITE_BIT : 0;
        /* An access must not outlive the last stage that can make it. */
        if (!(stages & TRANSFER_STAGES))
            result &= ~(VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT);
        if (!(stages & INDIRECT_STAGES))
            result &= ~VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT;
    }
    return result;
}
