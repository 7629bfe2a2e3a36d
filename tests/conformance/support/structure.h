/* The words for actions: build, update, copy and query. Those that take no command buffer run at once. */
#ifndef CONFORMANCE_STRUCTURE_H
#define CONFORMANCE_STRUCTURE_H

#include <coppice/format.h>

#include "input.h"

enum {
    ALLOW_UPDATE = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR,
    ALLOW_COMPACTION = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
    FAST_TRACE = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
    FAST_BUILD = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
    LOW_MEMORY = VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR,
};

/* A triangle after its geometry's transform, or a box in the first two corners. */
typedef struct Primitive {
    Vec corners[3];
    uint32_t geometry, index;
    VkGeometryFlagsKHR flags;
    bool active;
} Primitive;

/* What a structure ought to hold: its geometries as they were at the last build or update. */
typedef struct Contents {
    VkGeometryTypeKHR type;
    uint32_t count;
    const Primitive *primitives;
    Instance *instances;
    /* Where each geometry's primitives start, and then their count. */
    const uint32_t *starts;
    uint32_t geometry_count;
} Contents;

typedef struct Structure {
    /* What the next build or update reads. */
    VkAccelerationStructureTypeKHR type;
    VkBuildAccelerationStructureFlagsKHR flags;
    Geometry *geometries;
    uint32_t geometry_count;
    /* With CAPTURE_REPLAY, `address` is the one to ask for. */
    VkAccelerationStructureCreateFlagsKHR create_flags;
    bool generic;           /* created with the type GENERIC */
    bool geometry_pointers; /* built from ppGeometries */

    VkAccelerationStructureKHR handle;
    VkDeviceAddress address;
    Buffer storage;
    Contents contents;
} Structure;

/* A build or update with its inputs uploaded and its scratch allocated. */
typedef struct Build {
    VkAccelerationStructureBuildGeometryInfoKHR info;
    VkAccelerationStructureBuildRangeInfoKHR *ranges;
    uint32_t *counts;
    Input *inputs;
    Buffer scratch;
} Build;

/* A structure yet to be created and built. Instances make it a top level. */
Structure *describe(VkBuildAccelerationStructureFlagsKHR flags, uint32_t count, const Geometry *geometries);
Structure *build(Structure *structure);
/* Both steps, for one geometry. */
Structure *built(Geometry geometry, VkBuildAccelerationStructureFlagsKHR flags);
/* A top level with one instance of `bottom`, untransformed. */
Structure *top_of(const Structure *bottom);
/* The same, unless it is a top level already. */
const Structure *as_top(const Structure *structure);

/* These take up changes made to the structure's geometries. */
Structure *update(Structure *structure);
Structure *updated_copy(const Structure *source);

Structure *cloned(const Structure *source);
Structure *compacted(const Structure *source);

/* The specification's header of serialized data. */
typedef struct Serialized {
    uint8_t driver_uuid[VK_UUID_SIZE], compatibility_uuid[VK_UUID_SIZE];
    uint64_t size, deserialized_size, handle_count;
    VkDeviceAddress handles[];
} Serialized;

Serialized *serialized(const Structure *source);
bool is_compatible(const Serialized *data);
/* The result is expected to hold what `original` does. */
Structure *deserialized(const Serialized *data, const Structure *original);

uint64_t property(const Structure *structure, VkQueryType type);
/* For what hits can't show. Skips the test unless the structure is one of Coppice's. */
CoppiceHeader header_of(const Structure *structure);

/* The steps that the above are made of. */

VkAccelerationStructureBuildSizesInfoKHR sizes_of(const Structure *structure);
/* Creates the handle, in `storage` or in a new buffer of `size` bytes. */
void create_in(Structure *structure, Buffer storage);
void create(Structure *structure, VkDeviceSize size);
/* A new, dirty structure that is described as `original` is and is expected to hold the same. */
Structure *twin_of(const Structure *original, VkDeviceSize size);

Contents contents_of(const Structure *structure);
/* All of a build but its structures and scratch. */
Build plan_inputs(const Structure *structure);
/* Creates the structure too, unless it has a handle. */
Build plan_build(Structure *structure);
Build plan_update(const Structure *source, Structure *destination);
void record_builds(VkCommandBuffer command_buffer, uint32_t count, const Build *builds);
/* One call; afterwards the inputs and scratch are overwritten. */
void run_builds(uint32_t count, const Build *builds);

void record_copy(VkCommandBuffer command_buffer, const Structure *source, const Structure *destination,
                 VkCopyAccelerationStructureModeKHR mode);
void record_serialize(VkCommandBuffer command_buffer, const Structure *source, Buffer data);
void record_deserialize(VkCommandBuffer command_buffer, Buffer data, const Structure *destination);

/* Its queries are not yet reset. */
VkQueryPool query_pool(VkQueryType type, uint32_t count);

#endif
