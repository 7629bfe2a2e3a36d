/* The broad phase. Its BVH is an updatable BLAS of AABBs, and metakernels/broadphase.grl searches
 * it. */
#include "coppice/broadphase.h"

#include "accel/runtime.h"
#include "shared/broadphase_scratch.h"

enum {
    /* One for each thread of the default workgroup. Untuned. */
    SEARCHES_PER_GROUP = 128,
};

static VkResult reject(const CoppiceDevice *device, const char *error)
{
    accel_log(device, COPPICE_LOG_ERROR, "cannot use the broad phase: %s", error);
    return VK_ERROR_UNKNOWN;
}

static bool is_aligned_address(VkDeviceAddress address, uint32_t alignment)
{
    return address != 0 && address % alignment == 0;
}

/* Each of these returns what is wrong, or NULL. */

static const char *check_size_and_count(const CoppiceBroadphase *broadphase)
{
    if (broadphase->size != sizeof *broadphase)
        return "its size field is not sizeof(CoppiceBroadphase)";
    return broadphase->box_count > COPPICE_MAX_PRIMITIVES ? "it has more than 536,870,911 AABBs" : NULL;
}

static const char *check_memory(const CoppiceBroadphase *broadphase, bool uses_scratch)
{
    const char *error = check_size_and_count(broadphase);
    if (error)
        return error;
    if (!is_aligned_address(broadphase->tree, COPPICE_STRUCTURE_ALIGNMENT))
        return "the tree's address is null or not a multiple of 256";
    if (uses_scratch && !is_aligned_address(broadphase->scratch, COPPICE_SCRATCH_ALIGNMENT))
        return "the scratch address is null or not a multiple of 128";
    return NULL;
}

static const char *check_build(const CoppiceBroadphase *broadphase)
{
    const char *error = check_memory(broadphase, true);
    if (error || broadphase->box_count == 0)
        return error;
    if (broadphase->box_stride < sizeof(VkAabbPositionsKHR) || broadphase->box_stride % sizeof(float) != 0)
        return "the AABBs' stride is less than 24 or not a multiple of 4";
    return is_aligned_address(broadphase->boxes, sizeof(float))
               ? NULL
               : "the AABBs' address is null or not a multiple of 4";
}

static const char *check_search(const CoppiceBroadphase *broadphase, bool uses_scratch,
                                const CoppicePairList *list)
{
    if (!is_aligned_address(list->count, sizeof(uint64_t)))
        return "the count's address is null or not a multiple of 8";
    if (list->capacity > 0 && !is_aligned_address(list->pairs, sizeof(CoppicePair)))
        return "the pairs' address is null or not a multiple of 8";
    return check_memory(broadphase, uses_scratch);
}

static VkAccelerationStructureBuildGeometryInfoKHR describe_blas(const CoppiceBroadphase *broadphase,
                                                                 VkAccelerationStructureGeometryKHR *geometry)
{
    *geometry = (VkAccelerationStructureGeometryKHR){
        .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
        .geometry.aabbs = {.data.deviceAddress = broadphase->boxes, .stride = broadphase->box_stride},
    };
    /* An updatable BLAS has one leaf for each AABB, as the searches need. */
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
                 VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
        .geometryCount = 1,
        .pGeometries = geometry,
        .scratchData.deviceAddress = broadphase->scratch,
    };
}

VkResult coppice_get_broadphase_sizes(const CoppiceDevice *device, const CoppiceBroadphase *broadphase,
                                      VkDeviceSize *tree_size, VkDeviceSize *scratch_size)
{
    const char *error = check_size_and_count(broadphase);
    if (error)
        return reject(device, error);

    VkAccelerationStructureGeometryKHR geometry;
    const VkAccelerationStructureBuildGeometryInfoKHR info = describe_blas(broadphase, &geometry);
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    coppice_get_build_sizes(device, &info, &broadphase->box_count, &sizes);
    const VkDeviceSize search = SIZE_HISTOGRAM_BYTES + (VkDeviceSize)broadphase->box_count * sizeof(uint32_t);
    *tree_size = sizes.accelerationStructureSize;
    *scratch_size = sizes.buildScratchSize > search ? sizes.buildScratchSize : search;
    return VK_SUCCESS;
}

static VkResult build(CoppiceRecorder *recorder, const CoppiceBroadphase *broadphase,
                      VkBuildAccelerationStructureModeKHR mode)
{
    const char *error = check_build(broadphase);
    if (error)
        return reject(recorder->device, error);

    VkAccelerationStructureGeometryKHR geometry;
    VkAccelerationStructureBuildGeometryInfoKHR info = describe_blas(broadphase, &geometry);
    info.mode = mode;
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = broadphase->box_count};
    const CoppiceBuild blas_build = {.size = sizeof blas_build,
                                     .info = &info,
                                     .source = broadphase->tree,
                                     .destination = broadphase->tree,
                                     .ranges = &range};
    return coppice_cmd_build(recorder, 1, &blas_build);
}

VkResult coppice_cmd_build_broadphase(CoppiceRecorder *recorder, const CoppiceBroadphase *broadphase)
{
    return build(recorder, broadphase, VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR);
}

VkResult coppice_cmd_refit_broadphase(CoppiceRecorder *recorder, const CoppiceBroadphase *broadphase)
{
    return build(recorder, broadphase, VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR);
}

/* Where a workgroup is one subgroup, a lane gets one search, and so the whole of lavapipe's loop budget. */
static uint32_t searches_per_group(const CoppiceDevice *device)
{
    return device->properties.quirks & ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP ? device->subgroups.size
                                                                              : SEARCHES_PER_GROUP;
}

static VkResult search(CoppiceRecorder *recorder, const char *metakernel, VkDeviceAddress tree,
                       VkDeviceAddress operand, uint32_t search_count, const CoppicePairList *list)
{
    const uint32_t per_group = searches_per_group(recorder->device);
    const AccelCall call = {
        metakernel, 7, {tree, operand, search_count, per_group, list->count, list->pairs, list->capacity}};
    return accel_run(recorder, 1, &call);
}

VkResult coppice_cmd_find_box_pairs(CoppiceRecorder *recorder, const CoppiceBroadphase *broadphase,
                                    const CoppicePairList *list)
{
    const char *error = check_search(broadphase, true, list);
    if (error)
        return reject(recorder->device, error);
    return search(recorder, "broadphase.box_pairs", broadphase->tree, broadphase->scratch,
                  broadphase->box_count, list);
}

VkResult coppice_cmd_find_ray_pairs(CoppiceRecorder *recorder, const CoppiceBroadphase *broadphase,
                                    uint32_t ray_count, VkDeviceAddress rays, const CoppicePairList *list)
{
    const char *error = check_search(broadphase, false, list);
    if (ray_count > COPPICE_MAX_PRIMITIVES)
        error = "there are more than 536,870,911 rays";
    else if (ray_count > 0 && !is_aligned_address(rays, 4 * sizeof(float)))
        error = "the rays' address is null or not a multiple of 16";
    if (error)
        return reject(recorder->device, error);
    return search(recorder, "broadphase.ray_pairs", broadphase->tree, rays, ray_count, list);
}
