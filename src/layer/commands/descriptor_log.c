#include "layer/commands/descriptor_log.h"

#include <string.h>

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

static bool excludes(RecordKind a, RecordKind b)
{
    return a == BOUND_SETS && (b == BUFFER_OFFSET || b == EMBEDDED_SAMPLERS);
}

/* Sets and descriptor buffers invalidate all of each other. Pushes to one set add up, so one replaces another
 * only if it writes all the same descriptors. */
static uint64_t replaced_sets(const DescriptorRecord *newer, const DescriptorRecord *older)
{
    if (excludes(newer->kind, older->kind) || excludes(older->kind, newer->kind))
        return older->live_sets;
    const bool adds = newer->kind == PUSHED_WRITE && older->kind == PUSHED_WRITE &&
                      (newer->binding != older->binding || newer->element > older->element ||
                       newer->element + newer->count < older->element + older->count);
    return adds ? 0 : newer->live_sets & ~set_bit(LAST_SET);
}

/* Returns where the record's data goes, or NULL. */
static char *add_record(DescriptorLog *log, const VkAllocationCallbacks *allocator, DescriptorRecord record,
                        size_t data_size)
{
    log->single_set = NULL;
    size_t kept = 0;
    for (size_t at = 0, size; at < log->records.size; at += size) {
        DescriptorRecord *older = (DescriptorRecord *)(log->records.bytes + at);
        size = older->size;
        older->live_sets &= ~replaced_sets(&record, older);
        if (!older->live_sets)
            continue;
        if (kept != at)
            memmove(log->records.bytes + kept, older, size);
        kept += size;
    }
    log->records.size = kept;

    record.size = sizeof record + (data_size + _Alignof(DescriptorRecord) - 1) / _Alignof(DescriptorRecord) *
                                      _Alignof(DescriptorRecord);
    DescriptorRecord *added = byte_buffer_append(&log->records, allocator, record.size);
    if (!added)
        return NULL;
    *added = record;
    return (char *)(added + 1);
}

bool descriptor_log_bind(DescriptorLog *log, const VkAllocationCallbacks *allocator,
                         const SetBinding *binding)
{
    DescriptorRecord record = {.layout = binding->layout,
                               .kind = BOUND_SETS,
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
    else if (binding->set_count == 1)
        log->single_set = (DescriptorRecord *)data - 1;
    return true;
}

bool descriptor_log_push(DescriptorLog *log, const VkAllocationCallbacks *allocator, VkPipelineLayout layout,
                         uint32_t set, const VkWriteDescriptorSet *write)
{
    const size_t size = write->descriptorCount * descriptor_info_size(write->descriptorType);
    if (!size)
        return true;
    const DescriptorRecord record = {.live_sets = set_bit(set),
                                     .layout = layout,
                                     .kind = PUSHED_WRITE,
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

bool descriptor_log_set_offset(DescriptorLog *log, const VkAllocationCallbacks *allocator,
                               VkPipelineLayout layout, uint32_t set, const BufferOffset *place)
{
    const DescriptorRecord record = {.live_sets = set_bit(set),
                                     .layout = layout,
                                     .kind = place ? BUFFER_OFFSET : EMBEDDED_SAMPLERS,
                                     .first_set = set,
                                     .place = place ? *place : (BufferOffset){0}};
    return add_record(log, allocator, record, 0);
}

void descriptor_log_unbind_buffers(DescriptorLog *log, uint32_t first_buffer)
{
    for (size_t at = 0; at < log->records.size;) {
        DescriptorRecord *record = (DescriptorRecord *)(log->records.bytes + at);
        if (record->kind == BUFFER_OFFSET && record->place.buffer >= first_buffer)
            record->live_sets = 0;
        at += record->size;
    }
}

void descriptor_log_invalidate(DescriptorLog *log, bool by_sets)
{
    log->single_set = NULL;
    for (size_t at = 0; at < log->records.size;) {
        DescriptorRecord *record = (DescriptorRecord *)(log->records.bytes + at);
        if (by_sets ? excludes(BOUND_SETS, record->kind) : excludes(record->kind, BUFFER_OFFSET))
            record->live_sets = 0;
        at += record->size;
    }
}

static void replay_record(const DescriptorRecord *record, const DeviceDispatch *next, VkCommandBuffer handle)
{
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
    const void *data = record + 1;
    switch (record->kind) {
    case BOUND_SETS: {
        const VkDescriptorSet *sets = data;
        next->CmdBindDescriptorSets(handle, point, record->layout, record->first_set, record->count, sets,
                                    record->offset_count, (const uint32_t *)(sets + record->count));
        break;
    }
    case PUSHED_WRITE: {
        const VkWriteDescriptorSet write =
            descriptor_write(record->binding, record->element, record->count, record->type, data);
        next->CmdPushDescriptorSet(handle, point, record->layout, record->first_set, 1, &write);
        break;
    }
    case BUFFER_OFFSET:
        next->CmdSetDescriptorBufferOffsets(handle, point, record->layout, record->first_set, 1,
                                            &record->place.buffer, &record->place.offset);
        break;
    case EMBEDDED_SAMPLERS:
        next->CmdBindDescriptorBufferEmbeddedSamplers(handle, point, record->layout, record->first_set);
        break;
    }
}

void descriptor_log_set_applied(DescriptorLog *log, bool is_applied)
{
    log->single_set = NULL;
    for (size_t at = 0; at < log->records.size;) {
        DescriptorRecord *record = (DescriptorRecord *)(log->records.bytes + at);
        record->is_applied = is_applied;
        at += record->size;
    }
}

void descriptor_log_replay(const DescriptorLog *log, const DeviceDispatch *next, VkCommandBuffer handle)
{
    for (size_t at = 0; at < log->records.size;) {
        const DescriptorRecord *record = (const DescriptorRecord *)(log->records.bytes + at);
        if (record->live_sets && !record->is_applied)
            replay_record(record, next, handle);
        at += record->size;
    }
}
