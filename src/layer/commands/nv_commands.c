/* The commands of VK_NV_ray_tracing. Each becomes the KHR command, with addresses in place of buffers. */
#include "layer/commands/accel_struct_commands.h"
#include "layer/commands/command_buffer.h"
#include "layer/commands/trace_commands.h"
#include "layer/core/hook.h"
#include "layer/objects/nv_accel_struct.h"
#include "layer/objects/nv_geometry.h"

#include <stdio.h>

enum {
    /* The kernels rely on it, as only the KHR extension entitles them to. */
    INSTANCE_ALIGNMENT = 16
};

/* 0 for a null buffer. */
static VkDeviceAddress address_in(CommandBuffer *cmd, VkBuffer buffer, VkDeviceSize offset)
{
    const VkDeviceAddress address = buffer ? buffer_address_of(cmd->device, buffer) : 0;
    if (buffer && !address)
        command_buffer_fail(cmd, VK_ERROR_UNKNOWN,
                            "a build or trace reads a buffer that has no memory, or an external one that the "
                            "driver cannot give a device address");
    return address ? address + offset : 0;
}

static void set_addresses(CommandBuffer *cmd, const VkGeometryNV *geometry,
                          VkAccelerationStructureGeometryDataKHR *data)
{
    const VkGeometryAABBNV *aabbs = &geometry->geometry.aabbs;
    const VkGeometryTrianglesNV *triangles = &geometry->geometry.triangles;
    if (geometry->geometryType == VK_GEOMETRY_TYPE_AABBS_NV) {
        data->aabbs.data.deviceAddress = address_in(cmd, aabbs->aabbData, aabbs->offset);
        return;
    }
    data->triangles.vertexData.deviceAddress =
        address_in(cmd, triangles->vertexData, triangles->vertexOffset);
    data->triangles.indexData.deviceAddress = address_in(cmd, triangles->indexData, triangles->indexOffset);
    data->triangles.transformData.deviceAddress =
        address_in(cmd, triangles->transformData, triangles->transformOffset);
}

static void record_build(CommandBuffer *cmd, const NvBuild *build)
{
    const AccelStruct *destination = accel_struct_of(build->info.dstAccelerationStructure);
    const VkAccelerationStructureBuildRangeInfoKHR *ranges = build->ranges;
    if (destination && build->info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR &&
        build->sizes.accelerationStructureSize > destination->range.size)
        command_buffer_fail(
            cmd, VK_ERROR_UNKNOWN,
            "vkCmdBuildAccelerationStructureNV: the destination is too small, as it was created "
            "for fewer primitives");
    else
        cmd_build_accel_structs(cmd->handle, 1, &build->info, &ranges);
}

static VKAPI_ATTR void VKAPI_CALL build_or_update(VkCommandBuffer handle,
                                                  const VkAccelerationStructureInfoNV *info,
                                                  VkBuffer instances, VkDeviceSize instance_offset,
                                                  VkBool32 update, VkAccelerationStructureNV destination,
                                                  VkAccelerationStructureNV source, VkBuffer scratch,
                                                  VkDeviceSize scratch_offset)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    const char *error = instances && instance_offset % INSTANCE_ALIGNMENT
                            ? "instanceOffset is not a multiple of 16"
                            : nv_geometry_check(info);
    if (error) {
        char reason[128];
        snprintf(reason, sizeof reason, "vkCmdBuildAccelerationStructureNV: %s", error);
        command_buffer_fail(cmd, VK_ERROR_UNKNOWN, reason);
        return;
    }
    VkAccelerationStructureInfoNV fitted = *info;
    nv_accel_struct_fit_build(destination, &fitted.flags, &update);
    Arena arena;
    arena_begin(&arena, &cmd->pool->allocator);
    NvBuild build;
    if (nv_geometry_translate(&arena, cmd->device, &fitted, &build)) {
        if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_NV)
            build.geometries->geometry.instances.data.deviceAddress =
                address_in(cmd, instances, instance_offset);
        else
            for (uint32_t i = 0; i < info->geometryCount; i++)
                set_addresses(cmd, &info->pGeometries[i], &build.geometries[i].geometry);
        build.info.mode = update ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                                 : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR;
        build.info.srcAccelerationStructure = khr_handle_of(source);
        build.info.dstAccelerationStructure = khr_handle_of(destination);
        build.info.scratchData.deviceAddress = address_in(cmd, scratch, scratch_offset);
        record_build(cmd, &build);
    }
    command_buffer_end_arena(handle, &arena);
}

static VKAPI_ATTR void VKAPI_CALL copy(VkCommandBuffer handle, VkAccelerationStructureNV destination,
                                       VkAccelerationStructureNV source,
                                       VkCopyAccelerationStructureModeKHR mode)
{
    const VkCopyAccelerationStructureInfoKHR info = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
                                                     NULL, khr_handle_of(source), khr_handle_of(destination),
                                                     mode};
    cmd_copy_accel_struct(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL write_properties(VkCommandBuffer handle, uint32_t count,
                                                   const VkAccelerationStructureNV *accel_structs,
                                                   VkQueryType type, VkQueryPool pool, uint32_t first)
{
    Arena arena;
    arena_begin(&arena, &command_buffer_of(handle)->pool->allocator);
    VkAccelerationStructureKHR *handles = arena_allocate(&arena, count * sizeof(VkAccelerationStructureKHR));
    if (handles) {
        for (uint32_t i = 0; i < count; i++)
            handles[i] = khr_handle_of(accel_structs[i]);
        cmd_write_properties(handle, count, handles, type, pool, first);
    }
    command_buffer_end_arena(handle, &arena);
}

/* An SBT has no size, and so ends with the memory that its buffer takes. */
static Region sbt_in(CommandBuffer *cmd, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize stride)
{
    VkMemoryRequirements memory = {0};
    if (buffer)
        cmd->device->next.GetBufferMemoryRequirements(cmd->device->handle, buffer, &memory);
    return offset < memory.size ? (Region){address_in(cmd, buffer, offset), stride, memory.size - offset}
                                : (Region){0};
}

static VKAPI_ATTR void VKAPI_CALL trace(VkCommandBuffer handle, VkBuffer raygen_buffer,
                                        VkDeviceSize raygen_offset, VkBuffer miss_buffer,
                                        VkDeviceSize miss_offset, VkDeviceSize miss_stride,
                                        VkBuffer hit_buffer, VkDeviceSize hit_offset, VkDeviceSize hit_stride,
                                        VkBuffer callable_buffer, VkDeviceSize callable_offset,
                                        VkDeviceSize callable_stride, uint32_t width, uint32_t height,
                                        uint32_t depth)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    const Region raygen = sbt_in(cmd, raygen_buffer, raygen_offset, 0);
    const Region miss = sbt_in(cmd, miss_buffer, miss_offset, miss_stride);
    const Region hit = sbt_in(cmd, hit_buffer, hit_offset, hit_stride);
    const Region callable = sbt_in(cmd, callable_buffer, callable_offset, callable_stride);
    if (raygen.size)
        cmd_trace_rays(handle, &raygen, &miss, &hit, &callable, width, height, depth);
    else
        command_buffer_fail(
            cmd, VK_ERROR_UNKNOWN,
            "vkCmdTraceRaysNV: the ray generation buffer is null, or the offset is past its end");
}

const Hook nv_command_hooks[] = {
    HOOK(vkCmdBuildAccelerationStructureNV, build_or_update),
    HOOK(vkCmdCopyAccelerationStructureNV, copy),
    HOOK(vkCmdWriteAccelerationStructuresPropertiesNV, write_properties),
    HOOK(vkCmdTraceRaysNV, trace),
    {0},
};
