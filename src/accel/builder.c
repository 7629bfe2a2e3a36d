#include "accel/builder.h"

#include "accel/runtime.h"
#include "coppice/format.h"

static_assert(BUILDER_HPLOC == COPPICE_BUILDER_HPLOC && BUILDER_LINEAR == COPPICE_BUILDER_LINEAR &&
                  BUILDER_IMPLICIT == COPPICE_BUILDER_IMPLICIT,
              "the kernels know the builders by their public numbers");

/* docs/performance.md has the measurements behind this. */
uint32_t accel_choose_builder(const CoppiceDevice *device, const AccelBuildParams *params)
{
    if (device->info.builder != COPPICE_BUILDER_AUTOMATIC)
        return device->info.builder;
    if (params->primitive_count + params->max_extra_leaves <= COPPICE_WIDTH)
        return BUILDER_NONE;
    const bool on_cpu = device->properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    const bool linear_is_enough = on_cpu || params->geometry_type == COPPICE_BOXES;
    return linear_is_enough && (params->flags & BUILD_FAST_BUILD) ? BUILDER_LINEAR : BUILDER_HPLOC;
}
