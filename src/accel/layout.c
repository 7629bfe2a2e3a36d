#include "accel/layout.h"

#include "coppice/format.h"

enum {
    BOX_SIZE = 32,
    STAMP_SIZE = 4,
    KEYS_PER_PARTITION = 2048,
    MAX_PARTITIONS = SORT_BAND * SORT_BAND,
    MAX_SPARE_LEAVES = 1 << 21,
    /* With fewer instances there is too little overlap to gain from. */
    FEWEST_TO_REBRAID = 8,
    /* A few instances can be opened all the way down the rounds. */
    SPARE_PER_INSTANCE = 1024,
    SPARE_FOR_FEW_INSTANCES = 1 << 14,
};

static uint64_t ceil_div(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t round_up(uint64_t a, uint64_t multiple)
{
    return ceil_div(a, multiple) * multiple;
}

const VkAccelerationStructureGeometryKHR *
accel_geometry(const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t index)
{
    return info->pGeometries ? &info->pGeometries[index] : info->ppGeometries[index];
}

uint32_t accel_max_primitive_count(const CoppiceBuild *build, uint32_t geometry)
{
    return build->ranges ? build->ranges[geometry].primitiveCount : build->max_primitive_counts[geometry];
}

/* Pieces cannot be refitted, and an update may swap the bottom level that an instance was opened into. */
static void grant_spare_leaves(AccelShape *shape)
{
    if ((shape->flags & (BUILD_FAST_TRACE | BUILD_ALLOW_UPDATE | BUILD_LOW_MEMORY)) != BUILD_FAST_TRACE)
        return;
    const uint64_t count = shape->primitive_count;
    uint64_t spare = 0;
    if (shape->geometry_type == COPPICE_TRIANGLES && count > SMALL_BUILD) {
        shape->role = ROLE_SPLIT;
        spare = count / 8;
    } else if (shape->geometry_type == COPPICE_INSTANCES && count >= FEWEST_TO_REBRAID) {
        shape->role = ROLE_OPENED;
        spare = count / 8 + smaller(count * SPARE_PER_INSTANCE, SPARE_FOR_FEW_INSTANCES);
    }
    shape->spare_leaves = (uint32_t)smaller(spare, MAX_SPARE_LEAVES);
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
    grant_spare_leaves(&shape);
    return shape;
}

bool accel_is_small(const AccelShape *shape)
{
    return shape->primitive_count <= SMALL_BUILD && shape->geometry_count <= SMALL_BUILD && shape->role == 0;
}

bool accel_is_updatable_tlas(const AccelShape *shape)
{
    return shape->geometry_type == COPPICE_INSTANCES && shape->flags & BUILD_ALLOW_UPDATE;
}

/* At worst no triangles pair. Even an empty build handles one element of each array. */
uint64_t accel_max_leaves(const AccelShape *shape)
{
    return shape->primitive_count > 0 ? shape->primitive_count + shape->spare_leaves : 1;
}

/* shaders/build/plan.glsl has the reasons for both bounds. */
uint64_t accel_max_nodes(const AccelShape *shape)
{
    const uint64_t leaves = accel_max_leaves(shape);
    return 1 + (shape->flags & BUILD_LOW_MEMORY ? leaves / 4 : leaves * 4 / 7);
}

uint32_t accel_sort_partitions(const AccelShape *shape)
{
    if (accel_is_small(shape))
        return 0;
    return (uint32_t)smaller(accel_max_leaves(shape) / KEYS_PER_PARTITION + 1, MAX_PARTITIONS);
}

uint32_t accel_record_count(const AccelShape *shape)
{
    return shape->role == ROLE_OPENED ? 2 : 1;
}

static uint64_t take(uint64_t *cursor, uint64_t size)
{
    const uint64_t start = *cursor;
    *cursor += round_up(size, COPPICE_BLOCK);
    return start;
}

/* Returns the room for the leaves, which lies past the last node that there can be. */
static uint64_t take_tree(uint64_t *storage, const AccelShape *shape)
{
    take(storage, sizeof(CoppiceHeader) + accel_max_nodes(shape) * sizeof(CoppiceNode));
    return take(storage, accel_max_leaves(shape) * sizeof(CoppiceLeaf));
}

/* The kernels divide the boxes between leaves and nodes, since only they see the source's counts. */
static void take_update_arrays(uint64_t *scratch, const AccelShape *shape, BuildRecord *record)
{
    record->refit_box_count = (uint32_t)(accel_max_leaves(shape) + accel_max_nodes(shape));
    record->refit_boxes = take(scratch, (uint64_t)record->refit_box_count * BOX_SIZE);
}

/* The refit that ends the build reuses the memory of the build's arrays. Returns where its own end. */
static uint64_t take_survey(uint64_t *scratch, const AccelShape *shape, BuildRecord *record)
{
    record->source = record->destination;
    record->survey_parts =
        (uint32_t)smaller(ceil_div(accel_max_leaves(shape), SURVEY_PART_SIZE), SURVEY_MAX_PARTS);
    take(scratch, (1 + (uint64_t)record->survey_parts) * COPPICE_BLOCK);
    uint64_t end = *scratch;
    take_update_arrays(&end, shape, record);
    return end;
}

/* The binary tree borrows `leaf_room`, if there is any. */
static void take_build_arrays(uint64_t *scratch, uint64_t leaf_room, const AccelShape *shape,
                              BuildRecord *record)
{
    const uint64_t leaves = accel_max_leaves(shape);
    record->role = shape->role;
    record->spare_leaves = shape->spare_leaves;
    record->leaf_boxes = leaf_room ? leaf_room : take(scratch, 2 * leaves * BOX_SIZE);
    record->branches = record->leaf_boxes + leaves * BOX_SIZE;
    record->totals = record->twin_totals = take(scratch, TOTALS_SIZE);
    record->keys = take(scratch, leaves * 8);
    record->spare_keys = take(scratch, leaves * 8);
    record->meetings = take(scratch, leaves * 4);
    record->plans = take(scratch, leaves * 16);
    record->links = take(scratch, leaves * 8);
    if (shape->spare_leaves > 0)
        record->tallies = take(scratch, (uint64_t)REBRAID_ROUNDS * TALLY_SIZE);
    if (!accel_is_small(shape)) {
        record->partition_count = accel_sort_partitions(shape);
        const uint64_t bands = ceil_div(record->partition_count, SORT_BAND);
        record->digit_counts =
            take(scratch, (record->partition_count + bands * SORT_MAX_PASSES) * SORT_DIGITS * 4);
    }
}

AccelSizes accel_lay_out(const AccelShape *shape, bool update, VkDeviceAddress scratch, BuildRecord *records)
{
    /* Applications do misalign scratch, so its size includes room to align it here. */
    const uint64_t start = round_up(scratch, COPPICE_SCRATCH_ALIGNMENT);
    uint64_t cursor = start, storage = records->destination;
    const uint64_t leaf_room = take_tree(&storage, shape);

    /* Even without a survey this must be an address: lavapipe also loads in branches not taken. */
    records[0].survey = records[1].survey = start;
    if (update) {
        take_update_arrays(&cursor, shape, records);
    } else if (accel_is_updatable_tlas(shape)) {
        const uint64_t refit_end = take_survey(&cursor, shape, records);
        take_build_arrays(&cursor, leaf_room, shape, records);
        cursor = cursor > refit_end ? cursor : refit_end;
    } else if (shape->role != ROLE_OPENED) {
        take_build_arrays(&cursor, leaf_room, shape, records);
    } else {
        /* The plain tree may land anywhere in the opened one's room, so neither can borrow it. */
        AccelShape plain = *shape;
        plain.role = ROLE_PLAIN;
        plain.spare_leaves = 0;
        take(&storage, shape->primitive_count * STAMP_SIZE);
        take(&storage, COPPICE_STRUCTURE_ALIGNMENT);
        take_tree(&storage, &plain);
        take_build_arrays(&cursor, 0, shape, &records[0]);
        take_build_arrays(&cursor, 0, &plain, &records[1]);
        records[0].twin_totals = records[1].totals;
        records[1].twin_totals = records[0].totals;
    }
    take(&storage, shape->geometry_type == COPPICE_INSTANCES
                       ? shape->primitive_count * sizeof(CoppiceInstance)
                       : shape->geometry_count * sizeof(CoppiceGeometry));
    records->destination_blocks = (uint32_t)((storage - records->destination) / COPPICE_BLOCK);
    return (AccelSizes){storage - records->destination, cursor - start + COPPICE_SCRATCH_ALIGNMENT};
}

void coppice_get_build_sizes(const CoppiceDevice *device,
                             const VkAccelerationStructureBuildGeometryInfoKHR *info,
                             const uint32_t *max_primitive_counts,
                             VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
    (void)device;
    const AccelShape shape =
        accel_shape(&(CoppiceBuild){.info = info, .max_primitive_counts = max_primitive_counts});
    BuildRecord records[2] = {0};
    const AccelSizes build = accel_lay_out(&shape, false, 0, records);
    const uint64_t update =
        shape.flags & BUILD_ALLOW_UPDATE ? accel_lay_out(&shape, true, 0, records).scratch : 0;

    sizes->accelerationStructureSize = build.storage;
    /* Many applications update with the scratch buffer that they built with. */
    sizes->buildScratchSize = build.scratch > update ? build.scratch : update;
    sizes->updateScratchSize = update;
}
