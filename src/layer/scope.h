/* Stages and access masks. What the application takes for a build or a copy is a compute shader.
 * The flags of the first synchronization API are the low bits of the second's. */
#ifndef COPPICE_LAYER_SCOPE_H
#define COPPICE_LAYER_SCOPE_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* With VK_KHR_ray_tracing_maintenance1, the transfer stage includes copies of structures:
 * `transfers_copy` says that this holds, and that the queue can compute. */
VkPipelineStageFlags2 translate_stages(VkPipelineStageFlags2 stages, bool transfers_copy);

/* `stages` are the application's own, not yet translated. */
VkAccessFlags2 translate_access(VkPipelineStageFlags2 stages, VkAccessFlags2 access, bool transfers_copy);

/* For a timestamp, which takes one stage, and for a semaphore, whose queue may be unable to compute. */
VkPipelineStageFlags2 translate_stages_anywhere(VkPipelineStageFlags2 stages, bool maintenance1);

/* Any struct with the four masks of a barrier, of either width. */
#define TRANSLATE_MASKS(barrier, Flags, transfers_copy)                                                      \
    do {                                                                                                     \
        TRANSLATE_ACCESS(barrier, Flags, (barrier)->srcStageMask, (barrier)->dstStageMask, transfers_copy);  \
        (barrier)->srcStageMask = (Flags)translate_stages((barrier)->srcStageMask, transfers_copy);          \
        (barrier)->dstStageMask = (Flags)translate_stages((barrier)->dstStageMask, transfers_copy);          \
    } while (0)

#define TRANSLATE_ACCESS(barrier, Flags, source, destination, transfers_copy)                                \
    do {                                                                                                     \
        (barrier)->srcAccessMask =                                                                           \
            (Flags)translate_access(source, (barrier)->srcAccessMask, transfers_copy);                       \
        (barrier)->dstAccessMask =                                                                           \
            (Flags)translate_access(destination, (barrier)->dstAccessMask, transfers_copy);                  \
    } while (0)

#endif
