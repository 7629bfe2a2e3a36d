/* The device commands of VK_KHR_acceleration_structure, as calls of the library. */
#include "layer/commands/accel_struct_commands.h"

#include "accel/copy.h"
#include "layer/commands/bound_state.h"
#include "layer/commands/query_commands.h"
#include "layer/core/hook.h"
#include "layer/debugging/capture.h"
#include "layer/objects/accel_struct.h"

/* Fails the recording if there is no address, so the library never sees a null one. */
static VkDeviceAddress address_of(CommandBuffer *cmd, VkAccelerationStructureKHR handle)
{
    VkDeviceAddress address = handle ? accel_struct_of(handle)->range.address : 0;
    if (!address)
        command_buffer_fail(cmd, VK_ERROR_UNKNOWN,
                            "a command names a BLAS or TLAS that is null, or has no memory");
    return address;
}

/* The build ranges of one call: `direct`, or else the arguments of an indirect build. */
typedef struct BuildRanges {
    const VkAccelerationStructureBuildRangeInfoKHR *const *direct;
    const VkDeviceAddress *indirect_addresses;
    const uint32_t *indirect_strides;
    const uint32_t *const *max_primitive_counts;
} BuildRanges;

static void record_builds(VkCommandBuffer handle, uint32_t count,
                          const VkAccelerationStructureBuildGeometryInfoKHR *infos, BuildRanges ranges)
{
    static const VkAccelerationStructureBuildRangeInfoKHR no_ranges;
    CommandBuffer *cmd = command_buffer_of(handle);
    Arena arena;
    arena_begin(&arena, &cmd->pool->allocator);
    CoppiceBuild *builds = arena_allocate(&arena, count * sizeof *builds);
    for (uint32_t i = 0; builds && i < count; i++) {
        CoppiceBuild *build = &builds[i];
        *build = (CoppiceBuild){.size = sizeof *build,
                                .info = &infos[i],
                                .destination = address_of(cmd, infos[i].dstAccelerationStructure)};
        if (infos[i].mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR)
            build->source = address_of(cmd, infos[i].srcAccelerationStructure);
        if (ranges.direct) {
            build->ranges = infos[i].geometryCount ? ranges.direct[i] : &no_ranges;
        } else {
            build->max_primitive_counts = ranges.max_primitive_counts[i];
            build->indirect_ranges = ranges.indirect_addresses[i];
            build->indirect_stride = ranges.indirect_strides[i];
        }
    }
    CoppiceRecorder *recorder = builds ? library_work_begin(cmd) : NULL;
    if (recorder) {
        VkResult result = coppice_cmd_build(recorder, count, builds);
        if (result == VK_SUCCESS)
            result = capture_builds(cmd->device, handle, recorder, count, infos);
        library_work_end(cmd, result);
    }
    command_buffer_end_arena(handle, &arena);
}

VKAPI_ATTR void VKAPI_CALL cmd_build_accel_structs(
    VkCommandBuffer handle, uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos,
    const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    if (ranges)
        record_builds(handle, count, infos, (BuildRanges){.direct = ranges});
}

static VKAPI_ATTR void VKAPI_CALL build_indirect(VkCommandBuffer handle, uint32_t count,
                                                 const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                                                 const VkDeviceAddress *addresses, const uint32_t *strides,
                                                 const uint32_t *const *max_primitive_counts)
{
    record_builds(handle, count, infos,
                  (BuildRanges){.indirect_addresses = addresses,
                                .indirect_strides = strides,
                                .max_primitive_counts = max_primitive_counts});
}

VKAPI_ATTR void VKAPI_CALL cmd_copy_accel_struct(VkCommandBuffer handle,
                                                 const VkCopyAccelerationStructureInfoKHR *info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkDeviceAddress source = address_of(cmd, info->src);
    VkDeviceAddress destination = address_of(cmd, info->dst);
    CoppiceRecorder *recorder = library_work_begin(cmd);
    if (recorder)
        library_work_end(cmd, coppice_cmd_copy(recorder, source, destination));
}

static VKAPI_ATTR void VKAPI_CALL serialize(VkCommandBuffer handle,
                                            const VkCopyAccelerationStructureToMemoryInfoKHR *info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkDeviceAddress source = address_of(cmd, info->src);
    CoppiceRecorder *recorder = library_work_begin(cmd);
    if (recorder)
        library_work_end(cmd, accel_cmd_serialize(recorder, source, accel_struct_of(info->src)->range.size,
                                                  info->dst.deviceAddress));
}

static VKAPI_ATTR void VKAPI_CALL deserialize(VkCommandBuffer handle,
                                              const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
    CommandBuffer *cmd = command_buffer_of(handle);
    VkDeviceAddress destination = address_of(cmd, info->dst);
    CoppiceRecorder *recorder = library_work_begin(cmd);
    if (recorder)
        library_work_end(cmd, coppice_cmd_deserialize(recorder, info->src.deviceAddress, destination,
                                                      accel_struct_of(info->dst)->range.size));
}

VKAPI_ATTR void VKAPI_CALL cmd_write_properties(VkCommandBuffer handle, uint32_t count,
                                                const VkAccelerationStructureKHR *accel_structs,
                                                VkQueryType type, VkQueryPool pool, uint32_t first)
{
    (void)type; /* it is the pool's */
    CommandBuffer *cmd = command_buffer_of(handle);
    Arena arena;
    arena_begin(&arena, &cmd->pool->allocator);
    VkDeviceAddress *addresses = arena_allocate(&arena, count * sizeof *addresses);
    if (addresses) {
        for (uint32_t i = 0; i < count; i++)
            addresses[i] = address_of(cmd, accel_structs[i]);
        record_query_writes(cmd, pool, first, count, addresses);
    }
    command_buffer_end_arena(handle, &arena);
}

const Hook accel_struct_command_hooks[] = {
    HOOK(vkCmdBuildAccelerationStructuresKHR, cmd_build_accel_structs),
    HOOK(vkCmdBuildAccelerationStructuresIndirectKHR, build_indirect),
    HOOK(vkCmdCopyAccelerationStructureKHR, cmd_copy_accel_struct),
    HOOK(vkCmdCopyAccelerationStructureToMemoryKHR, serialize),
    HOOK(vkCmdCopyMemoryToAccelerationStructureKHR, deserialize),
    HOOK(vkCmdWriteAccelerationStructuresPropertiesKHR, cmd_write_properties),
    {0},
};
