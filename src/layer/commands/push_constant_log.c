#include "layer/commands/push_constant_log.h"

static size_t record_size(const PushConstantUpdate *update)
{
    return sizeof *update + (update->range.size + _Alignof(PushConstantUpdate) - 1) /
                                _Alignof(PushConstantUpdate) * _Alignof(PushConstantUpdate);
}

static bool covers(const PushConstantUpdate *newer, const PushConstantUpdate *older)
{
    const VkPushConstantRange *outer = &newer->range, *inner = &older->range;
    return newer->bank == older->bank && !(inner->stageFlags & ~outer->stageFlags) &&
           outer->offset <= inner->offset && outer->offset + outer->size >= inner->offset + inner->size;
}

bool push_constant_log_add(PushConstantLog *log, const VkAllocationCallbacks *allocator,
                           const PushConstantUpdate *update, const void *values)
{
    log->latest = NULL;
    size_t kept = 0;
    for (size_t at = 0, size; at < log->updates.size; at += size) {
        const PushConstantUpdate *older = (const PushConstantUpdate *)(log->updates.bytes + at);
        size = record_size(older);
        if (covers(update, older))
            continue;
        if (kept != at)
            memmove(log->updates.bytes + kept, older, size);
        kept += size;
    }
    log->updates.size = kept;

    PushConstantUpdate *added = byte_buffer_append(&log->updates, allocator, record_size(update));
    if (!added)
        return false;
    *added = *update;
    memcpy(added + 1, values, update->range.size);
    if (update->driver_stages && !update->bank && update->range.size && update->range.size % 4 == 0)
        log->latest = added;
    return true;
}

void push_constant_log_replay(const PushConstantLog *log, PushConstants *push, VkCommandBuffer handle)
{
    for (size_t at = 0; at < log->updates.size;) {
        const PushConstantUpdate *update = (const PushConstantUpdate *)(log->updates.bytes + at);
        if (update->driver_stages)
            push(handle, update, update + 1);
        at += record_size(update);
    }
}

void push_constant_log_flatten(const PushConstantLog *log, VkShaderStageFlags stages, void *constants,
                               uint32_t size)
{
    memset(constants, 0, size);
    for (size_t at = 0; at < log->updates.size;) {
        const PushConstantUpdate *update = (const PushConstantUpdate *)(log->updates.bytes + at);
        if (!update->bank && update->range.stageFlags & stages &&
            (uint64_t)update->range.offset + update->range.size <= size)
            memcpy((char *)constants + update->range.offset, update + 1, update->range.size);
        at += record_size(update);
    }
}
