#include "device.h"

static VkCommandPool create_pool(void)
{
    const VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = device.queue_family,
    };
    VkCommandPool pool;
    CHECK_ALLOCATING(vkCreateCommandPool(device.handle, &info, device.allocator, &pool));
    return pool;
}

static void destroy_pool(void *pool)
{
    vkDestroyCommandPool(device.handle, *(VkCommandPool *)pool, device.allocator);
}

static VkCommandBuffer begin_in(VkCommandPool pool, VkCommandBufferLevel level, const void *inherited)
{
    const VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool,
        .level = level,
        .commandBufferCount = 1,
    };
    const VkCommandBufferBeginInfo begin = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
        .pInheritanceInfo =
            &(VkCommandBufferInheritanceInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                              .pNext = inherited},
    };
    VkCommandBuffer command_buffer;
    CHECK_ALLOCATING(vkAllocateCommandBuffers(device.handle, &info, &command_buffer));
    CHECK(vkBeginCommandBuffer(command_buffer, &begin));
    return command_buffer;
}

static VkCommandPool temporary_pool(void)
{
    VkCommandPool pool = create_pool();
    DEFER_HANDLE(destroy_pool, pool);
    return pool;
}

VkCommandBuffer begin_commands(VkCommandBufferLevel level)
{
    return begin_in(temporary_pool(), level, NULL);
}

VkCommandBuffer begin_secondary(const void *inherited)
{
    return begin_in(temporary_pool(), VK_COMMAND_BUFFER_LEVEL_SECONDARY, inherited);
}

static VkCommandBuffer begin_once(VkCommandBuffer *command_buffer)
{
    if (!device.pool)
        device.pool = create_pool();
    if (!*command_buffer)
        *command_buffer = begin_in(device.pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, NULL);
    return *command_buffer;
}

VkCommandBuffer commands(void)
{
    return begin_once(&device.commands);
}

VkCommandBuffer transfers(void)
{
    return begin_once(&device.transfers);
}

static void discard(VkCommandBuffer *command_buffer)
{
    if (*command_buffer)
        vkFreeCommandBuffers(device.handle, device.pool, 1, command_buffer);
    *command_buffer = VK_NULL_HANDLE;
}

void device_abandon_commands(void)
{
    discard(&device.commands);
}

static void end_with_full_barrier(VkCommandBuffer command_buffer)
{
    barrier(command_buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    CHECK(vkEndCommandBuffer(command_buffer));
}

static void run(VkCommandBuffer ended)
{
    /* Recording may fail, so the command buffer under test ends first. */
    end_with_full_barrier(commands());
    end_with_full_barrier(transfers());
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = ended ? 3 : 2,
        .pCommandBuffers = (VkCommandBuffer[]){device.transfers, device.commands, ended},
    };
    CHECK(vkQueueSubmit(device.queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(device.queue));
    discard(&device.transfers);
    discard(&device.commands);
}

void submit(void)
{
    run(VK_NULL_HANDLE);
}

void submit_commands(VkCommandBuffer ended)
{
    run(ended);
    /* For the barrier that `ended` lacks. */
    run(VK_NULL_HANDLE);
}

void barrier(VkCommandBuffer command_buffer, VkPipelineStageFlags from_stage, VkAccessFlags from_access,
             VkPipelineStageFlags to_stage, VkAccessFlags to_access)
{
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, from_access, to_access};
    vkCmdPipelineBarrier(command_buffer, from_stage, to_stage, 0, 1, &memory, 0, NULL, 0, NULL);
}

void accel_struct_barrier(VkCommandBuffer command_buffer)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
    barrier(command_buffer, stage, VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR, stage,
            VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR | VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR);
}
