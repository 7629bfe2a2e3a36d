#include "accel/layout.h"

#include "coppice/format.h"

enum {
    AABB_SIZE = 32,
    STAMP_SIZE = 4,
    /* Untuned. */
    KEYS_PER_PARTITION = 2048,
    MAX_PARTITIONS = SORT_BAND * SORT_BAND,
    /* Bounds the memory that presplitting and rebraiding add. Untuned, as is the eighth in
     * reserve_extra_leaves. */
    MAX_EXTRA_LEAVES = 1 << 21,
    /* With fewer instances there is too little overlap to gain from. Untuned. */
    MIN_INSTANCES_TO_REBRAID = 8,
    /* Enough to open a few instances through all the rounds. It beat 256 where a scene is split into
     * interleaved parts. */
    EXTRA_LEAVES_PER_INSTANCE = 1024,
    /* The cap on those in one TLAS. Untuned. */
    MAX_PER_INSTANCE_EXTRA_LEAVES = 1 << 14,
};

static uint64_t ceil_div(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static uint64_t min_u64(uint64_t a, uint64_t b)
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

/* Not with ALLOW_UPDATE: a presplit triangle cannot be refitted, and an update may give an opened instance
 * another BLAS. */
static void reserve_extra_leaves(AccelBuildParams *params)
{
    if ((params->flags & (BUILD_FAST_TRACE | BUILD_ALLOW_UPDATE | BUILD_LOW_MEMORY)) != BUILD_FAST_TRACE)
        return;
    const uint64_t count = params->primitive_count;
    uint64_t extra = 0;
    if (params->geometry_type == COPPICE_TRIANGLES && count > SMALL_BUILD) {
        params->role = ROLE_PRESPLIT;
        extra = count / 8;
    } else if (params->geometry_type == COPPICE_INSTANCES && count >= MIN_INSTANCES_TO_REBRAID) {
        params->role = ROLE_REBRAIDED;
        extra = count / 8 + min_u64(count * EXTRA_LEAVES_PER_INSTANCE, MAX_PER_INSTANCE_EXTRA_LEAVES);
    }
    params->max_extra_leaves = (uint32_t)min_u64(extra, MAX_EXTRA_LEAVES);
}

AccelBuildParams accel_build_params(const CoppiceBuild *build)
{
    const VkAccelerationStructureBuildGeometryInfoKHR *info = build->info;
    AccelBuildParams params = {.flags = info->flags, .geometry_count = info->geometryCount};
    if (info->geometryCount > 0)
        params.geometry_type = (uint32_t)accel_geometry(info, 0)->geometryType;
    else if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR)
        params.geometry_type = COPPICE_INSTANCES;
    for (uint32_t i = 0; i < info->geometryCount; i++)
        params.primitive_count += accel_max_primitive_count(build, i);
    reserve_extra_leaves(&params);
    return params;
}

bool accel_is_small(const AccelBuildParams *params)
{
    return params->primitive_count <= SMALL_BUILD && params->geometry_count <= SMALL_BUILD &&
           params->role == 0;
}

bool accel_is_updatable_tlas(const AccelBuildParams *params)
{
    return params->geometry_type == COPPICE_INSTANCES && (params->flags & BUILD_ALLOW_UPDATE);
}

/* At worst no triangles pair. Even an empty build handles one element of each array. */
uint64_t accel_max_leaves(const AccelBuildParams *params)
{
    return params->primitive_count > 0 ? params->primitive_count + params->max_extra_leaves : 1;
}

/* shaders/build/collapse_plan.glsl has the reasons for both bounds. */
uint64_t accel_max_nodes(const AccelBuildParams *params)
{
    const uint64_t leaves = accel_max_leaves(params);
    return 1 + (params->flags & BUILD_LOW_MEMORY ? leaves / 4 : leaves * 4 / 7);
}

uint32_t accel_sort_partitions(const AccelBuildParams *params)
{
    if (accel_is_small(params))
        return 0;
    return (uint32_t)min_u64(accel_max_leaves(params) / KEYS_PER_PARTITION + 1, MAX_PARTITIONS);
}

uint32_t accel_record_count(const AccelBuildParams *params)
{
    return params->role == ROLE_REBRAIDED ? 2 : 1;
}

static uint64_t suballocate(uint64_t *cursor, uint64_t size)
{
    const uint64_t start = *cursor;
    *cursor += round_up(size, COPPICE_BLOCK);
    return start;
}

/* Returns the address of the leaves' storage, which lies past the last node that there can be. */
static uint64_t suballocate_bvh(uint64_t *storage, const AccelBuildParams *params)
{
    suballocate(storage, sizeof(CoppiceHeader) + accel_max_nodes(params) * sizeof(CoppiceNode));
    return suballocate(storage, accel_max_leaves(params) * sizeof(CoppiceLeaf));
}

/* The kernels divide the AABBs between leaves and nodes, since only they see the source's counts. */
static void suballocate_update_arrays(uint64_t *scratch, const AccelBuildParams *params, BuildRecord *record)
{
    record->refit_aabb_count = (uint32_t)(accel_max_leaves(params) + accel_max_nodes(params));
    record->refit_aabbs = suballocate(scratch, (uint64_t)record->refit_aabb_count * AABB_SIZE);
}

/* The refit that ends the build reuses the memory of the build's arrays. Returns the end of the refit's
 * arrays. */
static uint64_t suballocate_instance_bounds(uint64_t *scratch, const AccelBuildParams *params,
                                            BuildRecord *record)
{
    record->source = record->destination;
    record->instance_bounds_parts = (uint32_t)min_u64(
        ceil_div(accel_max_leaves(params), INSTANCE_BOUNDS_PART_SIZE), INSTANCE_BOUNDS_MAX_PARTS);
    suballocate(scratch, (1 + (uint64_t)record->instance_bounds_parts) * COPPICE_BLOCK);
    uint64_t end = *scratch;
    suballocate_update_arrays(&end, params, record);
    return end;
}

/* The binary BVH is kept in `leaf_storage`, or in scratch if that is 0. */
static void suballocate_build_arrays(uint64_t *scratch, uint64_t leaf_storage, const AccelBuildParams *params,
                                     BuildRecord *record)
{
    const uint64_t leaves = accel_max_leaves(params);
    record->role = params->role;
    record->max_extra_leaves = params->max_extra_leaves;
    record->leaf_aabbs = leaf_storage ? leaf_storage : suballocate(scratch, 2 * leaves * AABB_SIZE);
    record->internal_nodes = record->leaf_aabbs + leaves * AABB_SIZE;
    record->totals = record->other_totals = suballocate(scratch, TOTALS_SIZE);
    record->keys = suballocate(scratch, leaves * 8);
    record->alternate_keys = suballocate(scratch, leaves * 8);
    record->sibling_ends = suballocate(scratch, leaves * 4);
    record->collapse_plans = suballocate(scratch, leaves * 16);
    record->links = suballocate(scratch, leaves * 8);
    if (params->max_extra_leaves > 0)
        record->priority_histograms =
            suballocate(scratch, (uint64_t)REBRAID_ROUNDS * PRIORITY_HISTOGRAM_SIZE);
    if (!accel_is_small(params)) {
        record->partition_count = accel_sort_partitions(params);
        const uint64_t bands = ceil_div(record->partition_count, SORT_BAND);
        record->digit_counts =
            suballocate(scratch, (record->partition_count + bands * SORT_MAX_PASSES) * SORT_DIGITS * 4);
    }
}

AccelSizes accel_lay_out(const AccelBuildParams *params, bool update, VkDeviceAddress scratch,
                         BuildRecord *records)
{
    /* Applications do misalign scratch, so its size includes room to align it here. */
    const uint64_t start = round_up(scratch, COPPICE_SCRATCH_ALIGNMENT);
    uint64_t cursor = start, storage = records->destination;
    const uint64_t leaf_storage = suballocate_bvh(&storage, params);

    /* Even where it is unused this must be an address: lavapipe also loads in branches not taken. */
    records[0].instance_bounds = records[1].instance_bounds = start;
    if (update) {
        suballocate_update_arrays(&cursor, params, records);
    } else if (accel_is_updatable_tlas(params)) {
        const uint64_t refit_end = suballocate_instance_bounds(&cursor, params, records);
        suballocate_build_arrays(&cursor, leaf_storage, params, records);
        cursor = cursor > refit_end ? cursor : refit_end;
    } else if (params->role != ROLE_REBRAIDED) {
        suballocate_build_arrays(&cursor, leaf_storage, params, records);
    } else {
        /* The plain TLAS may be placed anywhere in the rebraided one's storage, so both binary BVHs go in
         * scratch. */
        AccelBuildParams plain = *params;
        plain.role = ROLE_PLAIN;
        plain.max_extra_leaves = 0;
        suballocate(&storage, params->primitive_count * STAMP_SIZE);
        suballocate(&storage, COPPICE_STRUCTURE_ALIGNMENT);
        suballocate_bvh(&storage, &plain);
        suballocate_build_arrays(&cursor, 0, params, &records[0]);
        suballocate_build_arrays(&cursor, 0, &plain, &records[1]);
        records[0].other_totals = records[1].totals;
        records[1].other_totals = records[0].totals;
    }
    suballocate(&storage, params->geometry_type == COPPICE_INSTANCES
                              ? params->primitive_count * sizeof(CoppiceInstance)
                              : params->geometry_count * sizeof(CoppiceGeometry));
    records->destination_blocks = (uint32_t)((storage - records->destination) / COPPICE_BLOCK);
    return (AccelSizes){storage - records->destination, cursor - start + COPPICE_SCRATCH_ALIGNMENT};
}

void coppice_get_build_sizes(const CoppiceDevice *device,
                             const VkAccelerationStructureBuildGeometryInfoKHR *info,
                             const uint32_t *max_primitive_counts,
                             VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
    (void)device;
    const AccelBuildParams params =
        accel_build_params(&(CoppiceBuild){.info = info, .max_primitive_counts = max_primitive_counts});
    BuildRecord records[2] = {0};
    const AccelSizes build = accel_lay_out(&params, false, 0, records);
    const uint64_t update =
        params.flags & BUILD_ALLOW_UPDATE ? accel_lay_out(&params, true, 0, records).scratch : 0;

    sizes->accelerationStructureSize = build.storage;
    /* Many applications update with the scratch buffer that they built with. */
    sizes->buildScratchSize = build.scratch > update ? build.scratch : update;
    sizes->updateScratchSize = update;
}
