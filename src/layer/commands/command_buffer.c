#include "layer/commands/command_buffer.h"

#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/debugging/capture.h"

#include <string.h>
#include <utlist.h>

CommandBuffer *command_buffer_search(VkCommandBuffer handle)
{
    return handle_table_find(&device_of(handle)->command_buffers->buffers, (uintptr_t)handle);
}

void command_buffer_fail(CommandBuffer *cmd, VkResult result, const char *reason)
{
    if (cmd->failure != VK_SUCCESS)
        return;
    cmd->failure = result;
    instance_log(cmd->device->instance, COPPICE_LOG_ERROR, "%s", reason);
}

void command_buffer_end_arena(VkCommandBuffer handle, Arena *arena)
{
    if (arena->failed)
        command_buffer_fail(command_buffer_of(handle), VK_ERROR_OUT_OF_HOST_MEMORY,
                            "out of host memory while recording");
    arena_end(arena);
}

bool command_buffer_resolve_layout(VkCommandBuffer handle, const void **chain, VkPipelineLayout *layout)
{
    const VkPipelineLayoutCreateInfo *info =
        *layout ? NULL : chain_find(*chain, VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    if (!info)
        return true;
    /* It may name ray stages. Further down the chain it stays, and the driver ignores it. */
    if (*chain == info)
        *chain = info->pNext;
    CommandBuffer *cmd = command_buffer_of(handle);
    const VkResult result =
        dynamic_layout_get(cmd->device, &cmd->pool->allocator, &cmd->dynamic_layouts, info, layout);
    if (result != VK_SUCCESS)
        command_buffer_fail(cmd, result, "cannot create the pipeline layout that a command describes");
    return result == VK_SUCCESS;
}

static void reset_state(CommandBuffer *cmd)
{
    if (cmd->recorder_in_use) {
        capture_release(cmd->device, cmd->handle);
        coppice_recorder_reset(cmd->recorder);
    }
    dynamic_layouts_free(cmd->device, &cmd->pool->allocator, &cmd->dynamic_layouts);
    cmd->recorder_in_use = false;
    cmd->failure = VK_SUCCESS;
    cmd->bound = (BoundState){0};
    push_constant_log_clear(&cmd->push_constants);
    push_constant_log_clear(&cmd->push_data);
    descriptor_log_clear(&cmd->compute_descriptors);
    descriptor_log_clear(&cmd->ray_descriptors);
}

static void destroy_record(CommandBuffer *cmd)
{
    CommandPool *pool = cmd->pool;
    handle_table_take(&cmd->device->command_buffers->buffers, cmd->entry.handle);
    record_cache_remove(cmd->handle);
    DL_DELETE(pool->buffers, cmd);
    if (cmd->recorder_in_use)
        capture_release(cmd->device, cmd->handle);
    if (cmd->recorder)
        coppice_recorder_destroy(cmd->recorder);
    dynamic_layouts_free(cmd->device, &pool->allocator, &cmd->dynamic_layouts);
    byte_buffer_free(&cmd->push_constants.updates, &pool->allocator);
    byte_buffer_free(&cmd->push_data.updates, &pool->allocator);
    byte_buffer_free(&cmd->compute_descriptors.records, &pool->allocator);
    byte_buffer_free(&cmd->ray_descriptors.records, &pool->allocator);
    host_free(&pool->allocator, cmd);
}

static VkResult create_record(Device *device, CommandPool *pool, VkCommandBufferLevel level,
                              VkCommandBuffer handle)
{
    CommandBuffer *cmd = device_allocate_object(device, &pool->allocator, sizeof *cmd);
    if (!cmd ||
        handle_table_add(&device->command_buffers->buffers, (uintptr_t)handle, &cmd->entry) != VK_SUCCESS) {
        host_free(&pool->allocator, cmd);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    cmd->handle = handle;
    cmd->device = device;
    cmd->pool = pool;
    cmd->is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    record_cache_add(handle, cmd);
    DL_APPEND(pool->buffers, cmd);
    return VK_SUCCESS;
}

static void free_pool(CommandPool *pool)
{
    for (CommandBuffer *cmd = pool->buffers, *next; cmd; cmd = next) {
        next = cmd->next;
        destroy_record(cmd);
    }
    const VkAllocationCallbacks allocator = pool->allocator;
    host_free(&allocator, pool);
}

VkResult command_buffers_init(Device *device)
{
    CommandBuffers *tables = device->command_buffers = device_allocate(device, sizeof *tables);
    if (!tables)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    handle_table_init(&tables->pools, &device->allocator);
    handle_table_init(&tables->buffers, &device->allocator);
    return VK_SUCCESS;
}

void command_buffers_finish(Device *device)
{
    CommandBuffers *tables = device->command_buffers;
    for (CommandPool *pool; tables && (pool = handle_table_take_any(&tables->pools));)
        free_pool(pool);
    device_free(device, tables);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device_handle, const VkCommandPoolCreateInfo *info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkCommandPool *handle)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.CreateCommandPool(device_handle, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    CommandPool *pool = device_allocate_object(device, allocator, sizeof *pool);
    if (!pool ||
        handle_table_add(&device->command_buffers->pools, (uint64_t)*handle, &pool->entry) != VK_SUCCESS) {
        device_free_object(device, allocator, pool);
        device->next.DestroyCommandPool(device_handle, *handle, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    pool->allocator = host_allocator(allocator, &device->allocator);
    pool->supports_compute =
        info->queueFamilyIndex < MAX_QUEUE_FAMILIES &&
        device->family_properties[info->queueFamilyIndex].queueFlags & VK_QUEUE_COMPUTE_BIT;
    return VK_SUCCESS;
}

/* Our records go first: once the driver has freed a handle, another thread may be given it. */
static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device_handle, VkCommandPool handle,
                                               const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    CommandPool *pool = handle_table_take(&device->command_buffers->pools, (uint64_t)handle);
    if (pool)
        free_pool(pool);
    device->next.DestroyCommandPool(device_handle, handle, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_pool(VkDevice device_handle, VkCommandPool handle,
                                                 VkCommandPoolResetFlags flags)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.ResetCommandPool(device_handle, handle, flags);
    const CommandPool *pool = handle_table_find(&device->command_buffers->pools, (uint64_t)handle);
    for (CommandBuffer *cmd = pool->buffers; cmd; cmd = cmd->next)
        reset_state(cmd);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL free_buffers(VkDevice device_handle, VkCommandPool pool, uint32_t count,
                                               const VkCommandBuffer *handles)
{
    Device *device = device_of(device_handle);
    for (uint32_t i = 0; i < count; i++) {
        CommandBuffer *cmd = handle_table_find(&device->command_buffers->buffers, (uintptr_t)handles[i]);
        if (cmd)
            destroy_record(cmd);
    }
    device->next.FreeCommandBuffers(device_handle, pool, count, handles);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_buffers(VkDevice device_handle,
                                                       const VkCommandBufferAllocateInfo *info,
                                                       VkCommandBuffer *handles)
{
    Device *device = device_of(device_handle);
    VkResult result = device->next.AllocateCommandBuffers(device_handle, info, handles);
    if (result != VK_SUCCESS)
        return result;
    CommandPool *pool = handle_table_find(&device->command_buffers->pools, (uint64_t)info->commandPool);
    for (uint32_t i = 0; i < info->commandBufferCount && result == VK_SUCCESS; i++)
        result = create_record(device, pool, info->level, handles[i]);
    if (result != VK_SUCCESS) {
        free_buffers(device_handle, info->commandPool, info->commandBufferCount, handles);
        memset(handles, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
    }
    return result;
}

static void inherit_heaps(BoundState *bound, const VkCommandBufferInheritanceInfo *info)
{
    BoundHeaps *heaps = &bound->heaps;
    const VkCommandBufferInheritanceDescriptorHeapInfoEXT *inherited =
        chain_find(info, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT);
    if (inherited && inherited->pSamplerHeapBindInfo)
        heaps->samplers = *inherited->pSamplerHeapBindInfo;
    if (inherited && inherited->pResourceHeapBindInfo)
        heaps->resources = *inherited->pResourceHeapBindInfo;
    heaps->samplers.pNext = heaps->resources.pNext = NULL;
    bound->has_heaps_or_push_data = inherited;
}

static VKAPI_ATTR VkResult VKAPI_CALL begin_buffer(VkCommandBuffer handle,
                                                   const VkCommandBufferBeginInfo *info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkResult result = cmd->device->next.BeginCommandBuffer(handle, info);
    reset_state(cmd);
    if (cmd->is_secondary)
        inherit_heaps(&cmd->bound, info->pInheritanceInfo);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL reset_buffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkResult result = cmd->device->next.ResetCommandBuffer(handle, flags);
    reset_state(cmd);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL end_buffer(VkCommandBuffer handle)
{
    const CommandBuffer *cmd = command_buffer_of(handle);
    VkResult result = cmd->device->next.EndCommandBuffer(handle);
    return cmd->failure != VK_SUCCESS ? cmd->failure : result;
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
