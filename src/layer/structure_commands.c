/* The device commands of VK_KHR_acceleration_structure, as calls of the library. */
#include "layer/acceleration_structure.h"
#include "layer/query_pool.h"

/* Fails the recording if there is no address, so the library never sees a null one. */
static VkDeviceAddress address_of(CommandBuffer *commands, VkAccelerationStructureKHR handle)
{
    VkDeviceAddress address = handle ? structure_of(handle)->address : 0;
    if (!address)
        command_buffer_fail(commands, VK_ERROR_UNKNOWN,
                            "a command names a structure that is null, or whose buffer has no memory");
    return address;
}

/* Where the primitive counts of one call's builds come from: `ranges`, or else the rest. */
typedef struct Counts {
    const VkAccelerationStructureBuildRangeInfoKHR *const *ranges;
    const VkDeviceAddress *addresses;
    const uint32_t *strides;
    const uint32_t *const *maxima;
} Counts;

static void record_builds(VkCommandBuffer handle, uint32_t count,
                          const VkAccelerationStructureBuildGeometryInfoKHR *infos, Counts counts)
{
    static const VkAccelerationStructureBuildRangeInfoKHR no_ranges;
    CommandBuffer *commands = command_buffer_of(handle);
    Arena arena;
    arena_begin(&arena, &commands->pool->allocator);
    CoppiceBuild *builds = arena_allocate(&arena, count * sizeof *builds);
    for (uint32_t i = 0; builds && i < count; i++) {
        CoppiceBuild *build = &builds[i];
        *build = (CoppiceBuild){.size = sizeof *build,
                                .info = &infos[i],
                                .destination = address_of(commands, infos[i].dstAccelerationStructure)};
        if (infos[i].mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR)
            build->source = address_of(commands, infos[i].srcAccelerationStructure);
        if (counts.ranges) {
            build->ranges = infos[i].geometryCount ? counts.ranges[i] : &no_ranges;
        } else {
            build->max_primitive_counts = counts.maxima[i];
            build->indirect_ranges = counts.addresses[i];
            build->indirect_stride = counts.strides[i];
        }
    }
    CoppiceRecorder *recorder = builds ? library_work_begin(commands) : NULL;
    if (recorder) {
        VkResult result = coppice_cmd_build(recorder, count, builds);
        library_work_end(commands, result == VK_SUCCESS ? capture_builds(commands, count, infos) : result);
    }
    command_buffer_end_arena(handle, &arena);
}

static void build(VkCommandBuffer handle, uint32_t count,
                  const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                  const VkAccelerationStructureBuildRangeInfoKHR *const *ranges)
{
    if (ranges)
        record_builds(handle, count, infos, (Counts){.ranges = ranges});
}

static void build_indirect(VkCommandBuffer handle, uint32_t count,
                           const VkAccelerationStructureBuildGeometryInfoKHR *infos,
                           const VkDeviceAddress *addresses, const uint32_t *strides,
                           const uint32_t *const *maxima)
{
    record_builds(handle, count, infos,
                  (Counts){.addresses = addresses, .strides = strides, .maxima = maxima});
}

static void copy(VkCommandBuffer handle, const VkCopyAccelerationStructureInfoKHR *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    VkDeviceAddress source = address_of(commands, info->src);
    VkDeviceAddress destination = address_of(commands, info->dst);
    CoppiceRecorder *recorder = library_work_begin(commands);
    if (recorder)
        library_work_end(commands, coppice_cmd_copy(recorder, source, destination));
}

static void serialize(VkCommandBuffer handle, const VkCopyAccelerationStructureToMemoryInfoKHR *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    VkDeviceAddress source = address_of(commands, info->src);
    CoppiceRecorder *recorder = library_work_begin(commands);
    if (recorder)
        library_work_end(commands, coppice_cmd_serialize(recorder, source, info->dst.deviceAddress));
}

static void deserialize(VkCommandBuffer handle, const VkCopyMemoryToAccelerationStructureInfoKHR *info)
{
    CommandBuffer *commands = command_buffer_of(handle);
    VkDeviceAddress destination = address_of(commands, info->dst);
    CoppiceRecorder *recorder = library_work_begin(commands);
    if (recorder)
        library_work_end(commands, coppice_cmd_deserialize(recorder, info->src.deviceAddress, destination,
                                                           structure_of(info->dst)->size));
}

static void write_properties(VkCommandBuffer handle, uint32_t count,
                             const VkAccelerationStructureKHR *structures, VkQueryType type, VkQueryPool pool,
                             uint32_t first)
{
    (void)type; /* it is the pool's */
    CommandBuffer *commands = command_buffer_of(handle);
    Arena arena;
    arena_begin(&arena, &commands->pool->allocator);
    VkDeviceAddress *addresses = arena_allocate(&arena, count * sizeof *addresses);
    if (addresses) {
        for (uint32_t i = 0; i < count; i++)
            addresses[i] = address_of(commands, structures[i]);
        query_pool_write(commands, pool, first, count, addresses);
    }
    command_buffer_end_arena(handle, &arena);
}

const Hook structure_command_hooks[] = {
    HOOK(vkCmdBuildAccelerationStructuresKHR, build),
    HOOK(vkCmdBuildAccelerationStructuresIndirectKHR, build_indirect),
    HOOK(vkCmdCopyAccelerationStructureKHR, copy),
    HOOK(vkCmdCopyAccelerationStructureToMemoryKHR, serialize),
    HOOK(vkCmdCopyMemoryToAccelerationStructureKHR, deserialize),
    HOOK(vkCmdWriteAccelerationStructuresPropertiesKHR, write_properties),
    {0},
};
