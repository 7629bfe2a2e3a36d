/* The life of command pools and command buffers. */
#include "layer/command_buffer.h"

#include <utlist.h>

void command_buffer_fail(CommandBuffer *commands, VkResult result, const char *reason)
{
    if (commands->failure != VK_SUCCESS)
        return;
    commands->failure = result;
    instance_log(commands->device->instance, COPPICE_LOG_ERROR, "%s", reason);
}

void command_buffer_end_arena(VkCommandBuffer handle, Arena *arena)
{
    if (arena->failed)
        command_buffer_fail(command_buffer_of(handle), VK_ERROR_OUT_OF_HOST_MEMORY,
                            "out of host memory while recording");
    arena_end(arena);
}

static void forget_recording(CommandBuffer *commands)
{
    if (commands->has_library_work) {
        capture_release(commands);
        coppice_recorder_reset(commands->recorder);
    }
    commands->has_library_work = false;
    commands->failure = VK_SUCCESS;
    commands->bound = (BoundState){0};
    commands->pushes.size = 0;
}

static void untrack(CommandBuffer *commands)
{
    CommandPool *pool = commands->pool;
    handle_table_take(&commands->device->command_buffers, commands->entry.handle);
    DL_DELETE(pool->buffers, commands);
    if (commands->has_library_work)
        capture_release(commands);
    if (commands->recorder)
        coppice_recorder_destroy(commands->recorder);
    push_log_free(&commands->pushes, &pool->allocator);
    host_free(&pool->allocator, commands);
}

static VkResult track(Device *device, CommandPool *pool, VkCommandBuffer handle)
{
    CommandBuffer *commands = device_new_object(device, &pool->allocator, sizeof *commands);
    if (!commands ||
        handle_table_add(&device->command_buffers, (uintptr_t)handle, &commands->entry) != VK_SUCCESS) {
        host_free(&pool->allocator, commands);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    commands->handle = handle;
    commands->device = device;
    commands->pool = pool;
    DL_APPEND(pool->buffers, commands);
    return VK_SUCCESS;
}

static void free_pool(CommandPool *pool)
{
    for (CommandBuffer *commands = pool->buffers, *next; commands; commands = next) {
        next = commands->next;
        untrack(commands);
    }
    const VkAllocationCallbacks allocator = pool->allocator;
    host_free(&allocator, pool);
}

void command_pools_finish(Device *device)
{
    for (CommandPool *pool; (pool = handle_table_take_any(&device->command_pools));)
        free_pool(pool);
}

static VkResult create_pool(VkDevice device_handle, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *handle)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.CreateCommandPool(device_handle, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    CommandPool *pool = device_new_object(device, allocator, sizeof *pool);
    if (!pool || handle_table_add(&device->command_pools, (uint64_t)*handle, &pool->entry) != VK_SUCCESS) {
        device_free_object(device, allocator, pool);
        device->next.DestroyCommandPool(device_handle, *handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    pool->allocator = host_allocator(allocator, &device->allocator);
    pool->computes = info->queueFamilyIndex < MAX_QUEUE_FAMILIES &&
                     device->family_properties[info->queueFamilyIndex].queueFlags & VK_QUEUE_COMPUTE_BIT;
    return VK_SUCCESS;
}

/* Our records go first: once the driver has freed a handle, another thread may be given it. */
static void destroy_pool(VkDevice device_handle, VkCommandPool handle, const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    CommandPool *pool = handle_table_take(&device->command_pools, (uint64_t)handle);
    if (pool)
        free_pool(pool);
    device->next.DestroyCommandPool(device_handle, handle, allocator);
}

static VkResult reset_pool(VkDevice device_handle, VkCommandPool handle, VkCommandPoolResetFlags flags)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.ResetCommandPool(device_handle, handle, flags);
    const CommandPool *pool = handle_table_find(&device->command_pools, (uint64_t)handle);
    for (CommandBuffer *commands = pool->buffers; commands; commands = commands->next)
        forget_recording(commands);
    return result;
}

static void free_buffers(VkDevice device_handle, VkCommandPool pool, uint32_t count,
                         const VkCommandBuffer *handles)
{
    Device *device = device_of(device_handle);
    for (uint32_t i = 0; i < count; i++) {
        CommandBuffer *commands = handle_table_find(&device->command_buffers, (uintptr_t)handles[i]);
        if (commands)
            untrack(commands);
    }
    device->next.FreeCommandBuffers(device_handle, pool, count, handles);
}

static VkResult allocate_buffers(VkDevice device_handle, const VkCommandBufferAllocateInfo *info,
                                 VkCommandBuffer *handles)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.AllocateCommandBuffers(device_handle, info, handles);
    if (result != VK_SUCCESS)
        return result;
    CommandPool *pool = handle_table_find(&device->command_pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; i < info->commandBufferCount && result == VK_SUCCESS; i++)
        result = track(device, pool, handles[i]);
    if (result != VK_SUCCESS) {
        free_buffers(device_handle, info->commandPool, info->commandBufferCount, handles);
        memset(handles, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
    }
    return result;
}

static VkResult begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    VkResult result = commands->device->next.BeginCommandBuffer(handle, info);
    forget_recording(commands);
    return result;
}

static VkResult reset_buffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    CommandBuffer *commands = command_buffer_of(handle);
    VkResult result = commands->device->next.ResetCommandBuffer(handle, flags);
    forget_recording(commands);
    return result;
}

static VkResult end_buffer(VkCommandBuffer handle)
{
    const CommandBuffer *commands = command_buffer_of(handle);
    VkResult result = commands->device->next.EndCommandBuffer(handle);
    return commands->failure != VK_SUCCESS ? commands->failure : result;
}

const Hook command_buffer_hooks[] = {
    HOOK(vkCreateCommandPool, create_pool),
    HOOK(vkDestroyCommandPool, destroy_pool),
    HOOK(vkResetCommandPool, reset_pool),
    HOOK(vkAllocateCommandBuffers, allocate_buffers),
    HOOK(vkFreeCommandBuffers, free_buffers),
    HOOK(vkBeginCommandBuffer, begin_buffer),
    HOOK(vkResetCommandBuffer, reset_buffer),
    HOOK(vkEndCommandBuffer, end_buffer),
    {0},
};
