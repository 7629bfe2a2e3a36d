/* The geometries of VK_NV_ray_tracing, as those of a KHR build. */
#ifndef COPPICE_LAYER_OBJECTS_NV_GEOMETRY_H
#define COPPICE_LAYER_OBJECTS_NV_GEOMETRY_H

#include "layer/core/arena.h"
#include "layer/device/device.h"

/* The arrays lie in an arena, and have info.geometryCount members. A TLAS has one geometry. */
typedef struct NvBuild {
    VkAccelerationStructureBuildGeometryInfoKHR info;
    VkAccelerationStructureGeometryKHR *geometries;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    VkAccelerationStructureBuildSizesInfoKHR sizes;
} NvBuild;

/* What is wrong with it, or NULL. */
const char *nv_geometry_check(const VkAccelerationStructureInfoNV *info);

/* Of an `info` that has passed the check. It reads no buffer's handle, and leaves all addresses null. False
 * if the arena has failed. */
bool nv_geometry_translate(Arena *arena, const Device *device, const VkAccelerationStructureInfoNV *info,
                           NvBuild *build);

#endif
