#include "layer/objects/nv_geometry.h"

static uint32_t primitive_count(const VkGeometryNV *geometry)
{
    if (geometry->geometryType == VK_GEOMETRY_TYPE_AABBS_NV)
        return geometry->geometry.aabbs.numAABBs;
    const VkGeometryTrianglesNV *triangles = &geometry->geometry.triangles;
    return (triangles->indexType == VK_INDEX_TYPE_NONE_NV ? triangles->vertexCount : triangles->indexCount) /
           3;
}

const char *nv_geometry_check(const VkAccelerationStructureInfoNV *info)
{
    if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_NV)
        return info->instanceCount > COPPICE_MAX_INSTANCES ? "instanceCount is above maxInstanceCount" : NULL;
    if (info->type != VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_NV)
        return "the type is neither TOP_LEVEL nor BOTTOM_LEVEL";
    if (info->geometryCount > COPPICE_MAX_GEOMETRIES)
        return "geometryCount is above maxGeometryCount";
    if (info->geometryCount && !info->pGeometries)
        return "pGeometries is null";
    uint64_t total = 0;
    for (uint32_t i = 0; i < info->geometryCount; i++) {
        const VkGeometryTypeKHR type = info->pGeometries[i].geometryType;
        if (type != info->pGeometries[0].geometryType ||
            (type != VK_GEOMETRY_TYPE_TRIANGLES_NV && type != VK_GEOMETRY_TYPE_AABBS_NV))
            return "the geometries are neither all triangles nor all AABBs";
        total += primitive_count(&info->pGeometries[i]);
    }
    return total > COPPICE_MAX_PRIMITIVES ? "there are more primitives than maxTriangleCount" : NULL;
}

static VkAccelerationStructureGeometryKHR translate_geometry(const VkGeometryNV *nv)
{
    VkAccelerationStructureGeometryKHR geometry = {.sType =
                                                       VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                                                   .geometryType = nv->geometryType,
                                                   .flags = nv->flags};
    const VkGeometryTrianglesNV *triangles = &nv->geometry.triangles;
    if (nv->geometryType == VK_GEOMETRY_TYPE_AABBS_NV)
        geometry.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
            .stride = nv->geometry.aabbs.stride,
        };
    else
        geometry.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = triangles->vertexFormat,
            .vertexStride = triangles->vertexStride,
            .maxVertex = triangles->vertexCount ? triangles->vertexCount - 1 : 0,
            .indexType = triangles->indexType,
        };
    return geometry;
}

bool nv_geometry_translate(Arena *arena, const Device *device, const VkAccelerationStructureInfoNV *info,
                           NvBuild *build)
{
    static const VkAccelerationStructureGeometryKHR instances = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
    };
    const bool is_tlas = info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_NV;
    const uint32_t count = is_tlas ? 1 : info->geometryCount;
    build->geometries = arena_allocate(arena, count * sizeof *build->geometries);
    build->ranges = arena_allocate(arena, count * sizeof *build->ranges);
    uint32_t *counts = arena_allocate(arena, count * sizeof *counts);
    if (arena->failed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        build->geometries[i] = is_tlas ? instances : translate_geometry(&info->pGeometries[i]);
        counts[i] = is_tlas ? info->instanceCount : primitive_count(&info->pGeometries[i]);
        build->ranges[i] = (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = counts[i]};
    }
    build->info = (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = info->type,
        .flags = info->flags,
        .geometryCount = count,
        .pGeometries = build->geometries,
    };
    coppice_get_build_sizes(device->library, &build->info, counts, &build->sizes);
    return true;
}
