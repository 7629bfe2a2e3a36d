/* The descriptor sets, pushed descriptors and offsets in descriptor buffers that still have effect at one
 * bind point, oldest first. Traces share the driver's compute bind point, and replaying a log gives it that
 * log's state. */
#ifndef COPPICE_LAYER_COMMANDS_DESCRIPTOR_LOG_H
#define COPPICE_LAYER_COMMANDS_DESCRIPTOR_LOG_H

#include "layer/core/byte_buffer.h"
#include "layer/core/dispatch.h"

typedef ByteBuffer DescriptorLog;

/* The arguments of vkCmdBindDescriptorSets. */
typedef struct SetBinding {
    VkPipelineLayout layout;
    uint32_t first_set, set_count;
    const VkDescriptorSet *sets;
    uint32_t offset_count;
    const uint32_t *offsets;
} SetBinding;

/* Where a set lies in the bound descriptor buffers. */
typedef struct BufferOffset {
    uint32_t buffer;
    VkDeviceSize offset;
} BufferOffset;

/* The size of one element of the array that a VkWriteDescriptorSet of this type points to. 0 if the
 * descriptors are in its pNext chain. */
size_t descriptor_info_size(VkDescriptorType type);

/* Of the three arrays, the driver reads only the one for the type. */
static inline VkWriteDescriptorSet descriptor_write(uint32_t binding, uint32_t element, uint32_t count,
                                                    VkDescriptorType type, const void *infos)
{
    return (VkWriteDescriptorSet){.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstBinding = binding,
                                  .dstArrayElement = element,
                                  .descriptorCount = count,
                                  .descriptorType = type,
                                  .pImageInfo = infos,
                                  .pBufferInfo = infos,
                                  .pTexelBufferView = infos};
}

/* All three drop what they overwrite, so the log does not grow with the number of dispatches. False if memory
 * runs out. */
bool descriptor_log_bind(DescriptorLog *log, const VkAllocationCallbacks *allocator,
                         const SetBinding *binding);
bool descriptor_log_push(DescriptorLog *log, const VkAllocationCallbacks *allocator, VkPipelineLayout layout,
                         uint32_t set, const VkWriteDescriptorSet *write);
/* `place` is NULL for a set of embedded samplers. */
bool descriptor_log_set_offset(DescriptorLog *log, const VkAllocationCallbacks *allocator,
                               VkPipelineLayout layout, uint32_t set, const BufferOffset *place);

/* Forgets the offsets in the descriptor buffers from this one on. */
void descriptor_log_unbind_buffers(DescriptorLog *log, uint32_t first_buffer);

/* Forgets what sets, or else descriptor buffers, invalidate when they are bound at another bind point.
 * Replaying it would in turn invalidate them, for draws too. */
void descriptor_log_invalidate(DescriptorLog *log, bool by_sets);

/* Says whether the driver has all that is in the log now. Replays leave out what it has. */
void descriptor_log_set_applied(DescriptorLog *log, bool is_applied);

/* At the compute bind point. */
void descriptor_log_replay(const DescriptorLog *log, const DeviceDispatch *next, VkCommandBuffer handle);

#endif
