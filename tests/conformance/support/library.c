#include "library.h"

static void destroy_recorder(void *object)
{
    coppice_recorder_destroy(object);
}

CoppiceRecorder *library_recorder(CoppiceDevice *library)
{
    CoppiceRecorder *result;
    CHECK(coppice_recorder_create(library, commands(), &result));
    defer(destroy_recorder, result);
    return result;
}

CoppiceBuild library_plan_build(const CoppiceDevice *library, AccelStruct *accel_struct)
{
    Build *planned = duplicate((Build[]){plan_inputs(accel_struct)}, sizeof *planned);
    VkAccelerationStructureBuildSizesInfoKHR sizes = {0};
    coppice_get_build_sizes(library, &planned->info, planned->counts, &sizes);
    planned->info.scratchData.deviceAddress =
        buffer_create("scratch", sizes.buildScratchSize, COPPICE_SCRATCH_ALIGNMENT).address;
    accel_struct->storage = buffer_create("structure", sizes.accelerationStructureSize, 0);
    accel_struct->address = accel_struct->storage.address;
    accel_struct->contents = contents_of(accel_struct);
    return (CoppiceBuild){.size = sizeof(CoppiceBuild),
                          .info = &planned->info,
                          .destination = accel_struct->address,
                          .ranges = planned->ranges};
}
