#include "accel/layout.h"

#include "coppice/format.h"

enum {
    BOX_SIZE = 32,
    KEYS_PER_PARTITION = 2048,
    MAX_PARTITIONS = SORT_BAND * SORT_BAND,
};

static uint64_t ceil_div(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static uint64_t round_up(uint64_t a, uint64_t multiple)
{
    return ceil_div(a, multiple) * multiple;
}

const VkAccelerationStructureGeometryKHR *accel_geometry(const VkAccelerationStructureBuildGeometryInfoKHR *info,
                                                         uint32_t index)
{
    return info->pGeometries ? &info->pGeometries[index] : info->ppGeometries[index];
}

uint32_t accel_max_primitive_count(const CoppiceBuild *build, uint32_t geometry)
{
    return build->ranges ? build->ranges[geometry].primitiveCount : build->max_primitive_counts[geometry];
}

AccelShape accel_shape(const CoppiceBuild *build)
{
    const VkAccelerationStructureBuildGeometryInfoKHR *info = build->info;
    AccelShape shape = {.flags = info->flags, .geometry_count = info->geometryCount};
    if (info->geometryCount > 0)
        shape.geometry_type = (uint32_t)accel_geometry(info, 0)->geometryType;
    else if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR)
        shape.geometry_type = COPPICE_INSTANCES;
    for (uint32_t i = 0; i < info->geometryCount; i++)
        shape.primitive_count += accel_max_primitive_count(build, i);
    return shape;
}

bool accel_is_small(const AccelShape *shape)
{
    return shape->primitive_count <= SMALL_BUILD && shape->geometry_count <= SMALL_BUILD;
}

/* shaders/build/plan.glsl has the reasons for both bounds. */
uint64_t accel_max_nodes(const AccelShape *shape)
{
    return 1 + (shape->flags & BUILD_LOW_MEMORY ? shape->primitive_count / 4 : shape->primitive_count * 4 / 7);
}

uint32_t accel_sort_partitions(const AccelShape *shape)
{
    const uint64_t partitions = shape->primitive_count / KEYS_PER_PARTITION + 1;
    return partitions < MAX_PARTITIONS ? (uint32_t)partitions : MAX_PARTITIONS;
}

static uint64_t take(uint64_t *cursor, uint64_t size)
{
    const uint64_t start = *cursor;
    *cursor += round_up(size, COPPICE_BLOCK);
    return start;
}

AccelSizes accel_lay_out(const AccelShape *shape, bool update, VkDeviceAddress scratch, BuildRecord *record)
{
    /* At worst no triangles pair. Even an empty build handles one element of each array. */
    const uint64_t leaves = shape->primitive_count > 0 ? shape->primitive_count : 1;
    const uint64_t nodes = accel_max_nodes(shape);

    uint64_t storage = record->destination;
    take(&storage, sizeof(CoppiceHeader) + nodes * sizeof(CoppiceNode));
    const uint64_t leaf_room = take(&storage, leaves * sizeof(CoppiceLeaf));
    take(&storage, shape->geometry_type == COPPICE_INSTANCES ? leaves * sizeof(CoppiceInstance)
                                                             : shape->geometry_count * sizeof(CoppiceGeometry));

    /* Applications do misalign scratch, so its size includes room to align it here. */
    const uint64_t start = round_up(scratch, COPPICE_SCRATCH_ALIGNMENT);
    uint64_t cursor = start;
    if (update) {
        record->leaf_boxes = take(&cursor, leaves * BOX_SIZE);
        record->branches = take(&cursor, nodes * BOX_SIZE);
        record->meetings = take(&cursor, nodes * 4);
    } else {
        /* The binary tree borrows the leaves' room, which lies past the last node that there can be. */
        record->leaf_boxes = leaf_room;
        record->branches = leaf_room + leaves * BOX_SIZE;
        record->totals = take(&cursor, TOTALS_SIZE);
        record->keys = take(&cursor, leaves * 8);
        record->spare_keys = take(&cursor, leaves * 8);
        record->meetings = take(&cursor, leaves * 4);
        record->plans = take(&cursor, leaves * 16);
        record->links = take(&cursor, leaves * 8);
        if (!accel_is_small(shape)) {
            record->partition_count = accel_sort_partitions(shape);
            const uint64_t bands = ceil_div(record->partition_count, SORT_BAND);
            record->digit_counts = take(&cursor, (record->partition_count + bands * SORT_MAX_PASSES) * SORT_DIGITS * 4);
        }
    }
    return (AccelSizes){storage - record->destination, cursor - start + COPPICE_SCRATCH_ALIGNMENT};
}

void coppice_get_build_sizes(const CoppiceDevice *device, const VkAccelerationStructureBuildGeometryInfoKHR *info,
                             const uint32_t *max_primitive_counts, VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
    (void)device;
    const AccelShape shape = accel_shape(&(CoppiceBuild){.info = info, .max_primitive_counts = max_primitive_counts});
    BuildRecord record = {0};
    const AccelSizes build = accel_lay_out(&shape, false, 0, &record);
    const uint64_t update = shape.flags & BUILD_ALLOW_UPDATE ? accel_lay_out(&shape, true, 0, &record).scratch : 0;

    sizes->accelerationStructureSize = build.storage;
    /* Many applications update with the scratch buffer that they built with. */
    sizes->buildScratchSize = build.scratch > update ? build.scratch : update;
    sizes->updateScratchSize = update;
}
