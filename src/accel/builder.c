#include "accel/builder.h"

#include "accel/runtime.h"
#include "coppice/format.h"

static_assert(BUILDER_HPLOC == COPPICE_BUILDER_HPLOC && BUILDER_LINEAR == COPPICE_BUILDER_LINEAR &&
                  BUILDER_IMPLICIT == COPPICE_BUILDER_IMPLICIT,
              "the kernels know the builders by their public numbers");

enum {
    /* lavapipe 26 takes about as long over a dispatch as over the atomics of one partition. */
    MAX_COUNTED_PARTITIONS_ON_CPU = 2
};

bool accel_is_cpu(const CoppiceDevice *device)
{
    return device->properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

bool accel_has_serial_memory(const CoppiceDevice *device)
{
    return device->properties.quirks & ACCEL_QUIRK_SERIAL_MEMORY;
}

/* docs/performance.md has the measurements behind this. */
uint32_t accel_choose_builder(const CoppiceDevice *device, const AccelBuildParams *params)
{
    if (device->info.builder != COPPICE_BUILDER_AUTOMATIC)
        return device->info.builder;
    if (params->primitive_count + params->max_extra_leaves <= COPPICE_WIDTH)
        return BUILDER_NONE;
    const bool linear_is_enough = accel_is_cpu(device) || params->geometry_type == COPPICE_BOXES;
    return linear_is_enough && (params->flags & BUILD_FAST_BUILD) ? BUILDER_LINEAR : BUILDER_HPLOC;
}

bool accel_scatter_counts(const CoppiceDevice *device, uint32_t partitions)
{
    return partitions <=
           (accel_is_cpu(device) ? MAX_COUNTED_PARTITIONS_ON_CPU : SORT_MAX_COUNTED_BANDS * SORT_BAND);
}
