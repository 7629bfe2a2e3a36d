/* Translates stage and access masks: to the driver, acceleration structure builds, copies and traces are
 * compute shaders. The 32-bit flags are the low bits of synchronization2's. */
#ifndef COPPICE_LAYER_SYNCHRONIZATION_MASKS_H
#define COPPICE_LAYER_SYNCHRONIZATION_MASKS_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* With VK_KHR_ray_tracing_maintenance1, the transfer stage includes acceleration structure copies:
 * `transfer_includes_copies` says that this holds, and that the queue can compute. */
VkPipelineStageFlags2 translate_stages(VkPipelineStageFlags2 stages, bool transfer_includes_copies);

/* `stages` are the application's own, not yet translated. */
VkAccessFlags2 translate_access(VkPipelineStageFlags2 stages, VkAccessFlags2 access,
                                bool transfer_includes_copies);

/* For a timestamp, which takes one stage, and for a semaphore, whose queue may be unable to compute. */
VkPipelineStageFlags2 translate_stages_for_any_queue(VkPipelineStageFlags2 stages, bool maintenance1);

/* Any struct with the four masks of a barrier, of 32 or 64 bits. */
#define TRANSLATE_MASKS(barrier, Flags, transfer_includes_copies)                                            \
    do {                                                                                                     \
        TRANSLATE_ACCESS(barrier, Flags, (barrier)->srcStageMask, (barrier)->dstStageMask,                   \
                         transfer_includes_copies);                                                          \
        (barrier)->srcStageMask =                                                                            \
            (Flags)translate_stages((barrier)->srcStageMask, transfer_includes_copies);                      \
        (barrier)->dstStageMask =                                                                            \
            (Flags)translate_stages((barrier)->dstStageMask, transfer_includes_copies);                      \
    } while (0)

#define TRANSLATE_ACCESS(barrier, Flags, source, destination, transfer_includes_copies)                      \
    do {                                                                                                     \
        (barrier)->srcAccessMask =                                                                           \
            (Flags)translate_access(source, (barrier)->srcAccessMask, transfer_includes_copies);             \
        (barrier)->dstAccessMask =                                                                           \
            (Flags)translate_access(destination, (barrier)->dstAccessMask, transfer_includes_copies);        \
    } while (0)

#endif
