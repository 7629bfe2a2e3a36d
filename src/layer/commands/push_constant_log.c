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

bool push_constant_log_add(PushConstantLog *log, const VkAllocationCallbacks *allocator,
                           PushConstantUpdate update, const void *values)
{
    size_t kept = 0;
    for (size_t at = 0, size; at < log->size; at += size) {
        const PushConstantUpdate *older = (const PushConstantUpdate *)(log->bytes + at);
        size = record_size(older);
        if (covers(&update.range, &older->range))
            continue;
        if (kept != at)
            memmove(log->bytes + kept, older, size);
        kept += size;
    }
    log->size = kept;

    size_t size = kept + record_size(&update);
    if (size > log->capacity) {
        char *bytes = host_allocate(allocator, 2 * size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
        if (!bytes)
            return false;
        if (kept)
            memcpy(bytes, log->bytes, kept);
        host_free(allocator, log->bytes);
        log->bytes = bytes;
        log->capacity = 2 * size;
    }
    memcpy(log->bytes + kept, &update, sizeof update);
    memcpy(log->bytes + kept + sizeof update, values, update.range.size);
    log->size = size;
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

void push_constant_log_free(PushConstantLog *log, const VkAllocationCallbacks *allocator)
{
    host_free(allocator, log->bytes);
    *log = (PushConstantLog){0};
}
