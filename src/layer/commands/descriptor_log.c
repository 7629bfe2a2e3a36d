#include "layer/commands/descriptor_log.h"

#include <string.h>

/* A binding is followed by its sets and its dynamic offsets, and a pushed write by its descriptors. */
typedef struct Record {
    size_t size;
    uint64_t live_sets; /* a bit for each of its sets that nothing has replaced */
    VkPipelineLayout layout;
    bool is_push;
    uint32_t first_set;
    uint32_t count; /* of sets or of descriptors */
    uint32_t offset_count;
    uint32_t binding, element;
    VkDescriptorType type;
} Record;

enum {
    /* Sets from this one on share a bit, and never count as replaced. Drivers have fewer. */
    LAST_SET = 63
};

static uint64_t set_bit(uint32_t set)
{
    return (uint64_t)1 << (set < LAST_SET ? set : LAST_SET);
}

size_t descriptor_info_size(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM:
        return sizeof(VkDescriptorImageInfo);
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return sizeof(VkBufferView);
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        return sizeof(VkDescriptorBufferInfo);
    default:
        return 0;
    }
}

static const void *descriptor_infos(const VkWriteDescriptorSet *write)
{
    switch (write->descriptorType) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return write->pTexelBufferView;
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
        return write->pBufferInfo;
    default:
        return write->pImageInfo;
    }
}

/* Pushes to one set add up, so one replaces another only if it writes all the same descriptors. */
static uint64_t replaced_sets(const Record *newer, const Record *older)
{
    const bool adds = newer->is_push && older->is_push &&
                      (newer->binding != older->binding || newer->element > older->element ||
                       newer->element + newer->count < older->element + older->count);
    return adds ? 0 : newer->live_sets & ~set_bit(LAST_SET);
}

/* Returns where the record's data goes, or NULL. */
static char *add_record(DescriptorLog *log, const VkAllocationCallbacks *allocator, Record record,
                        size_t data_size)
{
    size_t kept = 0;
    for (size_t at = 0, size; at < log->size; at += size) {
        Record *older = (Record *)(log->bytes + at);
        size = older->size;
        older->live_sets &= ~replaced_sets(&record, older);
        if (!older->live_sets)
            continue;
        if (kept != at)
            memmove(log->bytes + kept, older, size);
        kept += size;
    }
    log->size = kept;

    record.size = sizeof record + (data_size + _Alignof(Record) - 1) / _Alignof(Record) * _Alignof(Record);
    Record *added = byte_buffer_append(log, allocator, record.size);
    if (!added)
        return NULL;
    *added = record;
    return (char *)(added + 1);
}

bool descriptor_log_bind(DescriptorLog *log, const VkAllocationCallbacks *allocator,
                         const SetBinding *binding)
{
    Record record = {.layout = binding->layout,
                     .first_set = binding->first_set,
                     .count = binding->set_count,
                     .offset_count = binding->offset_count};
    for (uint32_t i = 0; i < binding->set_count; i++)
        if (binding->sets[i])
            record.live_sets |= set_bit(binding->first_set + i);
    if (!record.live_sets)
        return true;
    const size_t sets_size = binding->set_count * sizeof(VkDescriptorSet);
    const size_t offsets_size = binding->offset_count * sizeof *binding->offsets;
    char *data = add_record(log, allocator, record, sets_size + offsets_size);
    if (!data)
        return false;
    memcpy(data, binding->sets, sets_size);
    if (offsets_size)
        memcpy(data + sets_size, binding->offsets, offsets_size);
    return true;
}

bool descriptor_log_push(DescriptorLog *log, const VkAllocationCallbacks *allocator, VkPipelineLayout layout,
                         uint32_t set, const VkWriteDescriptorSet *write)
{
    const size_t size = write->descriptorCount * descriptor_info_size(write->descriptorType);
    if (!size)
        return true;
    const Record record = {.live_sets = set_bit(set),
                           .layout = layout,
                           .is_push = true,
                           .first_set = set,
                           .count = write->descriptorCount,
                           .binding = write->dstBinding,
                           .element = write->dstArrayElement,
                           .type = write->descriptorType};
    char *data = add_record(log, allocator, record, size);
    if (data)
        memcpy(data, descriptor_infos(write), size);
    return data;
}

static void replay_record(const Record *record, const DeviceDispatch *next, VkCommandBuffer handle)
{
    const void *data = record + 1;
    if (!record->is_push) {
        const VkDescriptorSet *sets = data;
        next->CmdBindDescriptorSets(handle, VK_PIPELINE_BIND_POINT_COMPUTE, record->layout, record->first_set,
                                    record->count, sets, record->offset_count,
                                    (const uint32_t *)(sets + record->count));
        return;
    }
    const VkWriteDescriptorSet write =
        descriptor_write(record->binding, record->element, record->count, record->type, data);
    next->CmdPushDescriptorSet(handle, VK_PIPELINE_BIND_POINT_COMPUTE, record->layout, record->first_set, 1,
                               &write);
}

void descriptor_log_replay(const DescriptorLog *log, const DeviceDispatch *next, VkCommandBuffer handle)
{
    for (size_t at = 0; at < log->size;) {
        const Record *record = (const Record *)(log->bytes + at);
        replay_record(record, next, handle);
        at += record->size;
    }
}
