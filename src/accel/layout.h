/* How much memory a build needs, and where in it each array lies. */
#ifndef COPPICE_ACCEL_LAYOUT_H
#define COPPICE_ACCEL_LAYOUT_H

#include "coppice/coppice.h"
#include "shared/records.h"

/* All that a build's sizes and memory layout depend on. */
typedef struct AccelBuildParams {
    uint32_t geometry_type;
    uint32_t flags;
    uint32_t geometry_count;
    uint64_t primitive_count;
    uint32_t role; /* ROLE_PRESPLIT, ROLE_REBRAIDED or zero */
    uint32_t max_extra_leaves;
} AccelBuildParams;

typedef struct AccelSizes {
    uint64_t storage;
    uint64_t scratch;
} AccelSizes;

const VkAccelerationStructureGeometryKHR *
accel_geometry(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index);
uint32_t accel_max_primitive_count(const CoppiceBuild *build, uint32_t geometry);
AccelBuildParams accel_build_params(const CoppiceBuild *build);

bool accel_is_small(const AccelBuildParams *params);
bool accel_is_updatable_tlas(const AccelBuildParams *params);
uint64_t accel_max_leaves(const AccelBuildParams *params);
uint64_t accel_max_nodes(const AccelBuildParams *params);
uint32_t accel_sort_partitions(const AccelBuildParams *params);

/* How many BuildRecords a build takes: two for a rebraided TLAS, and otherwise one. */
uint32_t accel_record_count(const AccelBuildParams *params);

/* Fills in the scratch addresses and roles of a build's records, given their destination. `records` has room
 * for two. */
AccelSizes accel_lay_out(const AccelBuildParams *params, bool update, VkDeviceAddress scratch,
                         BuildRecord *records);

#endif
