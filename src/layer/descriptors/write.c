/* Descriptor writes, to a set or pushed. */
#include "layer/commands/command_buffer.h"
#include "layer/core/chain.h"
#include "layer/core/descriptor_types.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/core/shader_stages.h"
#include "layer/descriptors/accel_struct_descriptor.h"
#include "layer/descriptors/bind_points.h"
#include "layer/objects/nv_accel_struct.h"

/* `handles` is the struct in the write's chain for its type of descriptor, or NULL. */
static VkAccelerationStructureKHR written_handle(const void *handles, bool is_nv, uint32_t index)
{
    const VkWriteDescriptorSetAccelerationStructureKHR *khr = handles;
    const VkWriteDescriptorSetAccelerationStructureNV *nv = handles;
    if (!handles || index >= (is_nv ? nv->accelerationStructureCount : khr->accelerationStructureCount))
        return VK_NULL_HANDLE;
    return is_nv ? khr_handle_of(nv->pAccelerationStructures[index]) : khr->pAccelerationStructures[index];
}

static void translate_write(Arena *arena, const Device *device, VkWriteDescriptorSet *write)
{
    const VkStructureType khr_type = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR;
    const VkStructureType nv_type = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_NV;
    const bool is_nv = write->descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV;
    const void *handles = chain_find(write->pNext, is_nv ? nv_type : khr_type);
    VkDescriptorBufferInfo *buffers = arena_allocate(arena, write->descriptorCount * sizeof *buffers);
    for (uint32_t i = 0; buffers && i < write->descriptorCount; i++)
        buffers[i] = accel_struct_descriptor(device, written_handle(handles, is_nv, i));
    write->descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    write->pBufferInfo = buffers;
    chain_remove(arena, write, khr_type);
    chain_remove(arena, write, nv_type);
}

/* Returns the application's own array if it writes no acceleration structure. */
static const VkWriteDescriptorSet *translate_writes(Arena *arena, const Device *device, uint32_t count,
                                                    const VkWriteDescriptorSet *writes)
{
    VkWriteDescriptorSet *copy = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_accel_struct_descriptor(writes[i].descriptorType))
            continue;
        if (!copy && !(copy = ARENA_COPY(arena, writes, count)))
            break;
        translate_write(arena, device, &copy[i]);
    }
    return copy ? copy : writes;
}

_Static_assert(VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV > VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
               "one comparison finds both");

/* One comparison for each write, as this runs for every draw. The few other types that pass it are rare. */
static inline bool may_write_accel_structs(uint32_t count, const VkWriteDescriptorSet *writes)
{
    for (; count; count--, writes++)
        if (writes->descriptorType >= VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
            return true;
    return false;
}

static SLOW_PATH void VKAPI_CALL translate_and_update(VkDevice handle, uint32_t write_count,
                                                      const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                                      const VkCopyDescriptorSet *copies)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    writes = translate_writes(&arena, device, write_count, writes);
    if (arena.failed)
        instance_log(device->instance, COPPICE_LOG_ERROR, "vkUpdateDescriptorSets: out of host memory");
    else
        device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
    arena_end(&arena);
}

static VKAPI_ATTR void VKAPI_CALL update_sets(VkDevice handle, uint32_t write_count,
                                              const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                              const VkCopyDescriptorSet *copies)
{
    const void *key = dispatch_key(handle);
    if (record_cache_has(key)) {
        const Device *device = record_cache_get(key);
        if (!may_write_accel_structs(write_count, writes)) {
            device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
            return;
        }
    }
    translate_and_update(handle, write_count, writes, copy_count, copies);
}

static SLOW_PATH void VKAPI_CALL translate_and_push(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                    VkPipelineLayout layout, uint32_t set, uint32_t count,
                                                    const VkWriteDescriptorSet *writes)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    writes = translate_writes(&arena, device, count, writes);
    if (!arena.failed) {
        log_pushed_descriptors(handle, logged_stages_of(point), layout, set, count, writes);
        if (point != VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
            device->next.CmdPushDescriptorSet(handle, point, layout, set, count, writes);
    }
    command_buffer_end_arena(handle, &arena);
}

static VKAPI_ATTR void VKAPI_CALL push_set(VkCommandBuffer handle, VkPipelineBindPoint point,
                                           VkPipelineLayout layout, uint32_t set, uint32_t count,
                                           const VkWriteDescriptorSet *writes)
{
    const CommandBuffer *cmd = command_buffer_of(handle);
    if (binding_passes_through(cmd, point) && !may_write_accel_structs(count, writes))
        cmd->device->next.CmdPushDescriptorSet(handle, point, layout, set, count, writes);
    else
        translate_and_push(handle, point, layout, set, count, writes);
}

static VKAPI_ATTR void VKAPI_CALL push_set2(VkCommandBuffer handle,
                                            const VkPushDescriptorSetInfoKHR *app_info)
{
    VkPushDescriptorSetInfoKHR info = *app_info;
    if (!command_buffer_resolve_layout(handle, &info.pNext, &info.layout))
        return;
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    info.pDescriptorWrites =
        translate_writes(&arena, device, info.descriptorWriteCount, info.pDescriptorWrites);
    if (!arena.failed) {
        log_pushed_descriptors(handle, info.stageFlags, info.layout, info.set, info.descriptorWriteCount,
                               info.pDescriptorWrites);
        info.stageFlags = without_ray_stages(info.stageFlags);
        if (info.stageFlags)
            device->next.CmdPushDescriptorSet2(handle, &info);
    }
    command_buffer_end_arena(handle, &arena);
}

const Hook descriptor_write_hooks[] = {
    HOOK(vkUpdateDescriptorSets, update_sets),
    HOOK(vkCmdPushDescriptorSetKHR, push_set),
    HOOK(vkCmdPushDescriptorSet2KHR, push_set2),
    {0},
};
