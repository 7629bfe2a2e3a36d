/* The descriptor sets, pushed descriptors and offsets in descriptor buffers that still have effect at one
 * bind point, oldest first. Traces share the driver's compute bind point, and replaying a log gives it that
 * log's state. */
#ifndef COPPICE_LAYER_COMMANDS_DESCRIPTOR_LOG_H
#define COPPICE_LAYER_COMMANDS_DESCRIPTOR_LOG_H

#include "layer/core/byte_buffer.h"
#include "layer/core/dispatch.h"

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

typedef enum RecordKind {
    BOUND_SETS,
    PUSHED_WRITE,
    BUFFER_OFFSET,
    EMBEDDED_SAMPLERS,
} RecordKind;

/* A binding is followed by its sets and its dynamic offsets, and a pushed write by its descriptors. */
typedef struct DescriptorRecord {
    size_t size;
    uint64_t live_sets; /* a bit for each of its sets that nothing has replaced */
    VkPipelineLayout layout;
    RecordKind kind;
    bool is_applied;
    uint32_t first_set;
    uint32_t count; /* of sets or of descriptors */
    uint32_t offset_count;
    uint32_t binding, element;
    VkDescriptorType type;
    BufferOffset place;
} DescriptorRecord;

typedef struct DescriptorLog {
    ByteBuffer records;
    DescriptorRecord *single_set; /* the latest record, if it binds one set with no dynamic offsets */
} DescriptorLog;

static inline void descriptor_log_clear(DescriptorLog *log)
{
    log->records.size = 0;
    log->single_set = NULL;
}

/* The usual case, in which each dispatch binds one set, with no dynamic offsets, in the place of the last. If
 * that is not the latest record's place, it does nothing and returns false. */
static inline bool descriptor_log_overwrite(DescriptorLog *log, VkPipelineLayout layout, uint32_t index,
                                            VkDescriptorSet set)
{
    DescriptorRecord *latest = log->single_set;
    if (!latest || index != latest->first_set || !set)
        return false;
    *(VkDescriptorSet *)(latest + 1) = set;
    latest->layout = layout;
    return true;
}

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
