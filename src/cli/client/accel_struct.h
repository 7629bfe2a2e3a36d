/* Acceleration structures of opaque geometry, and the calls that build them. */
#ifndef COPPICE_CLI_CLIENT_ACCEL_STRUCT_H
#define COPPICE_CLI_CLIENT_ACCEL_STRUCT_H

#include "cli/client/buffer.h"

#define FAST_BUILD VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR
#define FAST_TRACE VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR
#define ALLOW_COMPACTION VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR
#define ALLOW_UPDATE VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR

struct accel_struct {
    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
    struct buffer storage; /* zeroed where a build owns it */
};

/* A BLAS with storage of its own, for a copy to fill. */
struct accel_struct accel_struct_create(const struct gpu *gpu, VkDeviceSize size);
void accel_struct_destroy(const struct gpu *gpu, const struct accel_struct *accel_struct);

/* Its compacted or its serialized size. */
VkDeviceSize accel_struct_query_size(const struct gpu *gpu, const struct accel_struct *accel_struct,
                                     VkQueryType type);

/* Returns `size` bytes, for the caller to free. */
void *accel_struct_serialize(const struct gpu *gpu, const struct accel_struct *accel_struct, size_t *size);

/* A BLAS or a TLAS, with storage of its own. */
struct accel_struct accel_struct_deserialize(const struct gpu *gpu, const void *data, size_t size);

struct geometry {
    VkAccelerationStructureGeometryKHR description;
    VkAccelerationStructureBuildRangeInfoKHR range;
};

/* Of packed fp32 vertices and, unless `indices` is 0, 32-bit indices. */
struct geometry triangle_geometry(VkDeviceAddress vertices, uint32_t vertex_count, VkDeviceAddress indices,
                                  uint32_t triangle_count);
struct geometry instance_geometry(VkDeviceAddress instances, uint32_t count);

VkAccelerationStructureInstanceKHR accel_struct_instance(const struct accel_struct *accel_struct,
                                                         VkTransformMatrixKHR transform,
                                                         uint32_t custom_index);

/* Builds a BLAS of several geometries and waits. It has storage of its own. */
struct accel_struct blas_build(const struct gpu *gpu, const struct geometry *geometries, uint32_t count,
                               VkBuildAccelerationStructureFlagsKHR flags);

/* One call's worth of builds, of one geometry each, with their destinations and scratch. */
struct build {
    uint32_t count;
    struct accel_struct *accel_structs;
    struct geometry *geometries;
    VkAccelerationStructureBuildGeometryInfoKHR *infos;
    const VkAccelerationStructureBuildRangeInfoKHR **ranges;
    struct buffer storage, scratch;
};

struct build build_create(const struct gpu *gpu, const struct geometry *geometries, uint32_t count,
                          VkBuildAccelerationStructureFlagsKHR flags);
void build_destroy(const struct gpu *gpu, const struct build *build);
void build_record(const struct gpu *gpu, const struct build *build);

/* Records, submits and waits. Returns the seconds taken on the device. */
double build_run(const struct gpu *gpu, const struct build *build);

struct build_seconds {
    double first;       /* recording and the first run, by the host's clock */
    double compilation; /* how much longer those took than the second run */
    double device;      /* the second run */
};

/* Submits one recording twice, since kernels are compiled during it or, on a CPU, during its first run. Adds
 * to `seconds`. */
void build_run_twice(const struct gpu *gpu, const struct build *build, struct build_seconds *seconds);

#endif
