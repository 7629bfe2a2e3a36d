/* Actions on acceleration structures: build, update, copy and query. Those that take no command buffer run at
 * once. */
#ifndef CONFORMANCE_ACCEL_STRUCT_H
#define CONFORMANCE_ACCEL_STRUCT_H

#include <coppice/format.h>

#include "input.h"

enum {
    ALLOW_UPDATE = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR,
    ALLOW_COMPACTION = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
    FAST_TRACE = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
    FAST_BUILD = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
    LOW_MEMORY = VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR,
};

/* A triangle after its geometry's transform, or an AABB in the first two corners. */
typedef struct Primitive {
    Vec corners[3];
    uint32_t geometry, index;
    VkGeometryFlagsKHR flags;
    bool active;
} Primitive;

/* What an acceleration structure ought to hold: its geometries as they were at the last build or update. */
typedef struct Contents {
    VkGeometryTypeKHR type;
    uint32_t count;
    const Primitive *primitives;
    Instance *instances;
    /* Where each geometry's primitives start, and then their count. */
    const uint32_t *starts;
    uint32_t geometry_count;
} Contents;

typedef struct AccelStruct {
    /* What the next build or update reads. */
    VkAccelerationStructureTypeKHR type;
    VkBuildAccelerationStructureFlagsKHR flags;
    Geometry *geometries;
    uint32_t geometry_count;
    /* With CAPTURE_REPLAY, `address` is the one to ask for. */
    VkAccelerationStructureCreateFlagsKHR create_flags;
    const void *create_chain;
    bool generic;           /* created with the type GENERIC */
    bool geometry_pointers; /* built from ppGeometries */

    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
    Buffer storage;
    Contents contents;
} AccelStruct;

/* A build or update with its inputs uploaded and its scratch allocated. */
typedef struct Build {
    VkAccelerationStructureBuildGeometryInfoKHR info;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    uint32_t *counts;
    Input *inputs;
    Buffer scratch;
} Build;

/* An acceleration structure yet to be created and built. Instances make it a TLAS. */
AccelStruct *describe(VkBuildAccelerationStructureFlagsKHR flags, uint32_t count, const Geometry *geometries);
AccelStruct *build(AccelStruct *accel_struct);
/* Both steps, for one geometry. */
AccelStruct *built(Geometry geometry, VkBuildAccelerationStructureFlagsKHR flags);
/* A TLAS with one instance of `blas`, untransformed. */
AccelStruct *tlas_of(const AccelStruct *blas);
/* The same, unless it is a TLAS already. */
const AccelStruct *as_tlas(const AccelStruct *accel_struct);

/* These read the changes made to the acceleration structure's geometries. */
AccelStruct *update(AccelStruct *accel_struct);
AccelStruct *updated_copy(const AccelStruct *source);

AccelStruct *cloned(const AccelStruct *source);
AccelStruct *compacted(const AccelStruct *source);

/* The specification's header of serialized data. */
typedef struct Serialized {
    uint8_t driver_uuid[VK_UUID_SIZE], compatibility_uuid[VK_UUID_SIZE];
    uint64_t size, deserialized_size, handle_count;
    VkDeviceAddress handles[];
} Serialized;

Serialized *serialized(const AccelStruct *source);
bool is_compatible(const Serialized *data);
/* The result is expected to hold what `original` does. */
AccelStruct *deserialized(const Serialized *data, const AccelStruct *original);

uint64_t property(const AccelStruct *accel_struct, VkQueryType type);
/* For what hits can't show. Skips the test unless the acceleration structure is one of Coppice's. */
CoppiceHeader header_of(const AccelStruct *accel_struct);

/* The steps that the above are made of. */

VkAccelerationStructureBuildSizesInfoKHR sizes_of(const AccelStruct *accel_struct);
/* Creates the handle, in `storage` or in a new buffer of `size` bytes. */
void create_in(AccelStruct *accel_struct, Buffer storage);
void create(AccelStruct *accel_struct, VkDeviceSize size);
/* A new, unbuilt acceleration structure that is described as `original` is and is expected to hold the
 * same. */
AccelStruct *create_like(const AccelStruct *original, VkDeviceSize size);

Contents contents_of(const AccelStruct *accel_struct);
/* All of a build but its acceleration structures and scratch. */
Build plan_inputs(const AccelStruct *accel_struct);
/* Creates the acceleration structure too, unless it has a handle. */
Build plan_build(AccelStruct *accel_struct);
Build plan_update(const AccelStruct *source, AccelStruct *destination);
void record_builds(VkCommandBuffer command_buffer, uint32_t count, const Build *builds);
/* One call; afterwards the inputs and scratch are overwritten. */
void run_builds(uint32_t count, const Build *builds);

void record_copy(VkCommandBuffer command_buffer, const AccelStruct *source, const AccelStruct *destination,
                 VkCopyAccelerationStructureModeKHR mode);
void record_serialize(VkCommandBuffer command_buffer, const AccelStruct *source, Buffer data);
void record_deserialize(VkCommandBuffer command_buffer, Buffer data, const AccelStruct *destination);

/* Its queries are not yet reset. */
VkQueryPool query_pool(VkQueryType type, uint32_t count);

#endif
