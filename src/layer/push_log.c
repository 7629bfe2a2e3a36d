#include "layer/push_log.h"

#include <string.h>

static size_t record_size(const Push *push)
{
    return sizeof *push + (push->range.size + _Alignof(Push) - 1) / _Alignof(Push) * _Alignof(Push);
}

static bool covers(const VkPushConstantRange *newer, const VkPushConstantRange *older)
{
    return !(older->stageFlags & ~newer->stageFlags) && newer->offset <= older->offset &&
           newer->offset + newer->size >= older->offset + older->size;
}

bool push_log_add(PushLog *log, const VkAllocationCallbacks *allocator, Push push, const void *values)
{
    size_t kept = 0;
    for (size_t at = 0, size; at < log->size; at += size) {
        const Push *older = (const Push *)(log->bytes + at);
        size = record_size(older);
        if (covers(&push.range, &older->range))
            continue;
        if (kept != at)
            memmove(log->bytes + kept, older, size);
        kept += size;
    }
    log->size = kept;

    size_t size = kept + record_size(&push);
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
    memcpy(log->bytes + kept, &push, sizeof push);
    memcpy(log->bytes + kept + sizeof push, values, push.range.size);
    log->size = size;
    return true;
}

void push_log_replay(const PushLog *log, PFN_vkCmdPushConstants push_constants, VkCommandBuffer handle)
{
    for (size_t at = 0; at < log->size;) {
        const Push *push = (const Push *)(log->bytes + at);
        push_constants(handle, push->layout, push->range.stageFlags, push->range.offset, push->range.size,
                       push + 1);
        at += record_size(push);
    }
}

void push_log_free(PushLog *log, const VkAllocationCallbacks *allocator)
{
    host_free(allocator, log->bytes);
    *log = (PushLog){0};
}
