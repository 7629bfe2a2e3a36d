#include "accel/geometry.h"

#define XY(kind, bits) ((kind) | ((bits) << VERTEX_BITS_SHIFT))
#define XYZ(kind, bits) (XY(kind, bits) | VERTEX_HAS_Z)

static const struct {
    VkFormat format;
    uint32_t code;
} vertex_formats[] = {
    {VK_FORMAT_R32G32B32_SFLOAT, XYZ(VERTEX_FLOAT, 32u)},
    {VK_FORMAT_R32G32_SFLOAT, XY(VERTEX_FLOAT, 32u)},
    {VK_FORMAT_R32G32B32A32_SFLOAT, XYZ(VERTEX_FLOAT, 32u)},
    {VK_FORMAT_R16G16_SFLOAT, XY(VERTEX_FLOAT, 16u)},
    {VK_FORMAT_R16G16B16_SFLOAT, XYZ(VERTEX_FLOAT, 16u)},
    {VK_FORMAT_R16G16B16A16_SFLOAT, XYZ(VERTEX_FLOAT, 16u)},
    {VK_FORMAT_R16G16_SNORM, XY(VERTEX_SNORM, 16u)},
    {VK_FORMAT_R16G16B16_SNORM, XYZ(VERTEX_SNORM, 16u)},
    {VK_FORMAT_R16G16B16A16_SNORM, XYZ(VERTEX_SNORM, 16u)},
    {VK_FORMAT_R16G16_UNORM, XY(VERTEX_UNORM, 16u)},
    {VK_FORMAT_R16G16B16_UNORM, XYZ(VERTEX_UNORM, 16u)},
    {VK_FORMAT_R16G16B16A16_UNORM, XYZ(VERTEX_UNORM, 16u)},
    {VK_FORMAT_R8G8_SNORM, XY(VERTEX_SNORM, 8u)},
    {VK_FORMAT_R8G8B8_SNORM, XYZ(VERTEX_SNORM, 8u)},
    {VK_FORMAT_R8G8B8A8_SNORM, XYZ(VERTEX_SNORM, 8u)},
    {VK_FORMAT_R8G8_UNORM, XY(VERTEX_UNORM, 8u)},
    {VK_FORMAT_R8G8B8_UNORM, XYZ(VERTEX_UNORM, 8u)},
    {VK_FORMAT_R8G8B8A8_UNORM, XYZ(VERTEX_UNORM, 8u)},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, XYZ(VERTEX_UNORM, 10u)},
};

/* Zero for a format that the kernels cannot read. */
static uint32_t vertex_code(VkFormat format)
{
    for (size_t i = 0; i < sizeof vertex_formats / sizeof *vertex_formats; i++) {
        if (vertex_formats[i].format == format)
            return vertex_formats[i].code;
    }
    return 0;
}

bool coppice_vertex_format_supported(VkFormat format)
{
    return vertex_code(format) != 0;
}

static const char *describe_triangles(const VkAccelerationStructureGeometryTrianglesDataKHR *triangles,
                                      GeometryRecord *record)
{
    record->data = triangles->vertexData.deviceAddress;
    record->stride = (uint32_t)triangles->vertexStride;
    record->vertex_format = vertex_code(triangles->vertexFormat);
    record->transform = triangles->transformData.deviceAddress;
    record->indices = triangles->indexData.deviceAddress;
    record->index_size = triangles->indexType == VK_INDEX_TYPE_UINT32   ? 4
                         : triangles->indexType == VK_INDEX_TYPE_UINT16 ? 2
                                                                        : 0;
    if (record->max_primitive_count == 0)
        return NULL;
    if (record->index_size == 0 && triangles->indexType != VK_INDEX_TYPE_NONE_KHR)
        return "its index type is not 16-bit, 32-bit or none";
    return record->vertex_format ? NULL : "its vertex format is not supported";
}

static const char *describe_data(const VkAccelerationStructureGeometryKHR *geometry, GeometryRecord *record)
{
    const VkAccelerationStructureGeometryDataKHR *data = &geometry->geometry;
    switch (geometry->geometryType) {
    case VK_GEOMETRY_TYPE_TRIANGLES_KHR:
        return describe_triangles(&data->triangles, record);
    case VK_GEOMETRY_TYPE_AABBS_KHR:
        record->data = data->aabbs.data.deviceAddress;
        record->stride = (uint32_t)data->aabbs.stride;
        return NULL;
    case VK_GEOMETRY_TYPE_INSTANCES_KHR:
        record->data = data->instances.data.deviceAddress;
        record->stride = data->instances.arrayOfPointers ? sizeof(VkDeviceAddress)
                                                         : sizeof(VkAccelerationStructureInstanceKHR);
        return NULL;
    default:
        return "its geometry type is not triangles, AABBs or instances";
    }
}

const char *accel_describe_geometries(const CoppiceBuild *build, GeometryRecord *records)
{
    uint32_t first_primitive = 0;
    for (uint32_t i = 0; i < build->info->geometryCount; i++) {
        const VkAccelerationStructureGeometryKHR *geometry = accel_geometry(build->info, i);
        if (geometry->geometryType != accel_geometry(build->info, 0)->geometryType)
            return "its geometries are of different types";

        /* An indirect build's ranges are filled in on the device. */
        const VkAccelerationStructureBuildRangeInfoKHR range =
            build->ranges ? build->ranges[i] : (VkAccelerationStructureBuildRangeInfoKHR){0};
        GeometryRecord record = {
            .primitive_count = range.primitiveCount,
            .primitive_offset = range.primitiveOffset,
            .first_vertex = range.firstVertex,
            .transform_offset = range.transformOffset,
            .first_primitive = first_primitive,
            .max_primitive_count = accel_max_primitive_count(build, i),
            .flags = geometry->flags,
        };
        const char *error = describe_data(geometry, &record);
        if (error)
            return error;
        /* An indirect build's counts may turn out to be zero. */
        if (range.primitiveCount && (!record.data || (record.index_size && !record.indices)))
            return "a geometry has primitives, and a null address for them";
        records[i] = record;
        first_primitive += range.primitiveCount;
    }
    return NULL;
}
