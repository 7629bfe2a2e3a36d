#include "layer/commands/push_constant_log.h"

#include <string.h>

static size_t record_size(const PushConstantUpdate *update)
{
    return sizeof *update + (update->range.size + _Alignof(PushConstantUpdate) - 1) /
                                _Alignof(PushConstantUpdate) * _Alignof(PushConstantUpdate);
}

static bool covers(const VkPushConstantRange *newer, const VkPushConstantRange *older)
{
    return !(older->stageFlags & ~newer->stageFlags) && newer->offset <= older->offset &&
           newer->offset + newer->size >= older->offset + older->size;
}

/* The usual case: each draw pushes the same range. */
static bool is_only_entry(const PushConstantLog *log, const PushConstantUpdate *update)
{
    const PushConstantUpdate *first = (const PushConstantUpdate *)log->bytes;
    return log->size == record_size(update) && covers(&update->range, &first->range) &&
           covers(&first->range, &update->range);
}

bool push_constant_log_add(PushConstantLog *log, const VkAllocationCallbacks *allocator,
                           const PushConstantUpdate *update, const void *values)
{
    if (is_only_entry(log, update)) {
        ((PushConstantUpdate *)log->bytes)->layout = update->layout;
        memcpy(log->bytes + sizeof *update, values, update->range.size);
        return true;
    }
    size_t kept = 0;
    for (size_t at = 0, size; at < log->size; at += size) {
        const PushConstantUpdate *older = (const PushConstantUpdate *)(log->bytes + at);
        size = record_size(older);
        if (covers(&update->range, &older->range))
            continue;
        if (kept != at)
            memmove(log->bytes + kept, older, size);
        kept += size;
    }
    log->size = kept;

    PushConstantUpdate *added = byte_buffer_append(log, allocator, record_size(update));
    if (!added)
        return false;
    /* By members: the caller has just stored them so, and a wider load would wait for those stores. */
    *added = (PushConstantUpdate){update->layout,
                                  {update->range.stageFlags, update->range.offset, update->range.size}};
    memcpy(added + 1, values, update->range.size);
    return true;
}

void push_constant_log_replay(const PushConstantLog *log, PFN_vkCmdPushConstants push_constants,
                              VkCommandBuffer handle)
{
    for (size_t at = 0; at < log->size;) {
        const PushConstantUpdate *update = (const PushConstantUpdate *)(log->bytes + at);
        push_constants(handle, update->layout, update->range.stageFlags, update->range.offset,
                       update->range.size, update + 1);
        at += record_size(update);
    }
}

void push_constant_log_flatten(const PushConstantLog *log, void *constants, uint32_t size)
{
    memset(constants, 0, size);
    for (size_t at = 0; at < log->size;) {
        const PushConstantUpdate *update = (const PushConstantUpdate *)(log->bytes + at);
        if ((uint64_t)update->range.offset + update->range.size <= size)
            memcpy((char *)constants + update->range.offset, update + 1, update->range.size);
        at += record_size(update);
    }
}
