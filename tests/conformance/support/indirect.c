#include "indirect.h"

enum {
    RANGE_STRIDE = sizeof(VkAccelerationStructureBuildRangeInfoKHR) + 12
};

void run_indirect(uint32_t count, const Build *builds)
{
    skip_unless(device.layered || device.accel_struct_features.accelerationStructureIndirectBuild,
                "the driver has no indirect builds");
    VkAccelerationStructureBuildGeometryInfoKHR *infos = allocate(count, sizeof *infos);
    VkDeviceAddress *addresses = allocate(count, sizeof *addresses);
    uint32_t *strides = allocate(count, sizeof *strides);
    const uint32_t **maxima = allocate(count, sizeof *maxima);
    for (uint32_t i = 0; i < count; i++) {
        infos[i] = builds[i].info;
        maxima[i] = builds[i].counts;
        strides[i] = RANGE_STRIDE;
        const Buffer ranges = buffer_create("ranges", (VkDeviceSize)RANGE_STRIDE * infos[i].geometryCount, 4);
        addresses[i] = ranges.address;
        for (VkDeviceSize n = 0; n < infos[i].geometryCount; n++)
            vkCmdUpdateBuffer(commands(), ranges.handle, ranges.offset + n * RANGE_STRIDE,
                              sizeof *builds->ranges, &builds[i].ranges[n]);
    }
    barrier(commands(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    device.CmdBuildAccelerationStructuresIndirectKHR(commands(), count, infos, addresses, strides, maxima);
    submit();
}

Build with_primitive_count(AccelStruct *accel_struct, Build planned, uint32_t count)
{
    AccelStruct shorter = *accel_struct;
    shorter.geometries = duplicate(accel_struct->geometries, accel_struct->geometry_count * sizeof(Geometry));
    for (uint32_t i = 0; i < accel_struct->geometry_count; i++)
        shorter.geometries[i].count = planned.ranges[i].primitiveCount = count;
    accel_struct->contents = contents_of(&shorter);
    return planned;
}
