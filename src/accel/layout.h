/* How much memory a build needs, and where in it each array lies. */
#ifndef COPPICE_ACCEL_LAYOUT_H
#define COPPICE_ACCEL_LAYOUT_H

#include "coppice/coppice.h"
#include "shared/records.h"

/* All that sizes depend on. */
typedef struct AccelShape {
    uint32_t geometry_type;
    uint32_t flags;
    uint32_t geometry_count;
    uint64_t primitive_count;
    uint32_t role; /* ROLE_SPLIT, ROLE_OPENED or zero */
    uint32_t spare_leaves;
} AccelShape;

typedef struct AccelSizes {
    uint64_t storage;
    uint64_t scratch;
} AccelSizes;

const VkAccelerationStructureGeometryKHR *
accel_geometry(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index);
uint32_t accel_max_primitive_count(const CoppiceBuild *build, uint32_t geometry);
AccelShape accel_shape(const CoppiceBuild *build);

bool accel_is_small(const AccelShape *shape);
bool accel_is_updatable_tlas(const AccelShape *shape);
uint64_t accel_max_leaves(const AccelShape *shape);
uint64_t accel_max_nodes(const AccelShape *shape);
uint32_t accel_sort_partitions(const AccelShape *shape);

/* How many records a build takes. */
uint32_t accel_record_count(const AccelShape *shape);

/* Fills in the arrays and roles of a build's two records, given their destination. */
AccelSizes accel_lay_out(const AccelShape *shape, bool update, VkDeviceAddress scratch, BuildRecord *records);

#endif
