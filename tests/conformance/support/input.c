#include "input.h"

#include <math.h>
#include <string.h>

#include "accel_struct.h"

const VertexFormat vertex_formats[VERTEX_FORMAT_COUNT] = {
    {VK_FORMAT_R32G32B32_SFLOAT, ENCODING_FLOAT, 3, 32},
    {VK_FORMAT_R32G32_SFLOAT, ENCODING_FLOAT, 2, 32},
    {VK_FORMAT_R16G16B16A16_SFLOAT, ENCODING_FLOAT, 4, 16},
    {VK_FORMAT_R16G16_SFLOAT, ENCODING_FLOAT, 2, 16},
    {VK_FORMAT_R16G16B16A16_SNORM, ENCODING_SNORM, 4, 16},
    {VK_FORMAT_R16G16_SNORM, ENCODING_SNORM, 2, 16},
    {VK_FORMAT_R16G16B16A16_UNORM, ENCODING_UNORM, 4, 16},
    {VK_FORMAT_R16G16_UNORM, ENCODING_UNORM, 2, 16},
    {VK_FORMAT_R8G8B8A8_SNORM, ENCODING_SNORM, 4, 8},
    {VK_FORMAT_R8G8_SNORM, ENCODING_SNORM, 2, 8},
    {VK_FORMAT_R8G8B8A8_UNORM, ENCODING_UNORM, 4, 8},
    {VK_FORMAT_R8G8_UNORM, ENCODING_UNORM, 2, 8},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, ENCODING_UNORM, 3, 10},
    {VK_FORMAT_R32G32B32A32_SFLOAT, ENCODING_FLOAT, 4, 32},
    {VK_FORMAT_R16G16B16_SFLOAT, ENCODING_FLOAT, 3, 16},
    {VK_FORMAT_R16G16B16_SNORM, ENCODING_SNORM, 3, 16},
    {VK_FORMAT_R16G16B16_UNORM, ENCODING_UNORM, 3, 16},
    {VK_FORMAT_R8G8B8_SNORM, ENCODING_SNORM, 3, 8},
    {VK_FORMAT_R8G8B8_UNORM, ENCODING_UNORM, 3, 8},
};

static const VertexFormat *find_format(VkFormat format)
{
    for (uint32_t i = 0; i < VERTEX_FORMAT_COUNT; i++)
        if (vertex_formats[i].format == format)
            return &vertex_formats[i];
    return &vertex_formats[0];
}

static uint32_t vertex_alignment(const VertexFormat *format)
{
    return format->bits == 10 ? 4 : format->bits / 8;
}

static uint32_t vertex_size(const VertexFormat *format)
{
    return (format->components * format->bits + 7) / 8;
}

static uint32_t encode_half(float *value)
{
    if (isnan(*value))
        return 0x7E00;
    if (fabsf(*value) < 0x1p-14f) {
        *value = 0;
        return 0;
    }
    int exponent;
    const float mantissa = truncf(frexpf(*value, &exponent) * 2048);
    *value = ldexpf(mantissa, exponent - 11);
    return (mantissa < 0 ? 0x8000u : 0) | ((uint32_t)(exponent + 14) << 10) |
           ((uint32_t)fabsf(mantissa) & 1023);
}

/* Returns a component's bits, and rounds `value` to what they mean. */
static uint32_t encode_component(const VertexFormat *format, float *value)
{
    if (format->bits == 32) {
        uint32_t bits;
        memcpy(&bits, value, sizeof bits);
        return bits;
    }
    if (format->encoding == ENCODING_FLOAT)
        return encode_half(value);

    /* The most negative integer means -1, as its neighbour does. */
    const bool is_signed = format->encoding == ENCODING_SNORM;
    const float one = (float)((1u << (format->bits - is_signed)) - 1);
    const float integer = fminf(fmaxf(roundf(*value * one), is_signed ? -one - 1 : 0), one);
    *value = fmaxf(integer / one, -1);
    return (uint32_t)(int32_t)integer & ((1u << format->bits) - 1);
}

static Vec encode_vertex(const VertexFormat *format, Vec vertex, uint8_t *out)
{
    /* The fourth component is to be ignored. */
    float values[4] = {vertex.x, vertex.y, format->components > 2 ? vertex.z : 0, 0.75f};
    uint64_t words[2] = {format->bits == 10 ? 2u << 30 : 0};
    for (uint32_t i = 0; i < format->components; i++)
        words[i * format->bits / 64] |= (uint64_t)encode_component(format, &values[i])
                                        << ((i * format->bits) % 64);
    memcpy(out, words, vertex_size(format));
    return vec(values[0], values[1], values[2]);
}

Vec vertex_as_stored(VkFormat format, Vec vertex)
{
    uint8_t unused[16];
    return encode_vertex(find_format(format), vertex, unused);
}

VkAccelerationStructureInstanceKHR instance_record(const Instance *instance)
{
    return (VkAccelerationStructureInstanceKHR){
        .transform = instance->transform,
        .instanceCustomIndex = instance->custom_index,
        .mask = instance->mask,
        .instanceShaderBindingTableRecordOffset = instance->sbt_offset,
        .flags = instance->flags,
        .accelerationStructureReference = instance->blas ? instance->blas->address : 0,
    };
}

VkAccelerationStructureGeometryKHR input_describe(const Geometry *geometry)
{
    const Layout *layout = &geometry->layout;
    VkAccelerationStructureGeometryKHR description = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = geometry->type,
        .flags = geometry->flags,
    };
    if (geometry->type == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
        description.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
            .arrayOfPointers = layout->pointers,
        };
    } else if (geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR) {
        description.geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
            .stride = sizeof(Aabb) + (size_t)8 * layout->stride_padding,
        };
    } else {
        const VertexFormat *format = find_format(layout->format);
        const VkIndexType index_type = layout->short_indices ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32;
        const bool no_vertices = layout->max_vertex_zero || !geometry->vertex_count;
        description.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = format->format,
            .vertexStride = vertex_size(format) + layout->stride_padding * vertex_alignment(format),
            .maxVertex = no_vertices ? 0 : layout->first_vertex + geometry->vertex_count - 1,
            .indexType = geometry->indices ? index_type : VK_INDEX_TYPE_NONE_KHR,
            /* A size query only looks whether this is null. */
            .transformData.hostAddress = geometry->transform,
        };
    }
    return description;
}

/* Uploads `count` elements from `offset` on, with garbage before and between them. The buffer ends with the
 * last. */
static Buffer upload(const Layout *layout, uint32_t alignment, size_t offset, size_t stride,
                     const void *elements, size_t size, size_t count)
{
    const size_t total = offset + (count ? (count - 1) * stride + size : 0);
    uint8_t *bytes = memset(allocate(1, total), 0x5B, total);
    for (size_t i = 0; i < count; i++)
        memcpy(bytes + offset + i * stride, (const uint8_t *)elements + i * size, size);
    return buffer_with_data("input", bytes, total, layout->misaligned ? alignment : 0);
}

static Input upload_triangles(const Geometry *geometry, VkAccelerationStructureGeometryTrianglesDataKHR *data,
                              VkAccelerationStructureBuildRangeInfoKHR *range)
{
    const Layout *layout = &geometry->layout;
    const VertexFormat *format = find_format(layout->format);
    const uint32_t index_size = layout->short_indices ? 2 : 4;
    const size_t size = vertex_size(format);
    range->firstVertex = layout->first_vertex;
    range->primitiveOffset =
        layout->primitive_offset * (geometry->indices ? index_size : vertex_alignment(format));

    Input input = {0};
    uint8_t *vertices = allocate(geometry->vertex_count, size);
    for (uint32_t i = 0; i < geometry->vertex_count; i++)
        encode_vertex(format, geometry->vertices[i], vertices + i * size);
    const size_t offset =
        range->firstVertex * data->vertexStride + (geometry->indices ? 0 : range->primitiveOffset);
    input.data = upload(layout, vertex_alignment(format), offset, data->vertexStride, vertices, size,
                        geometry->vertex_count);

    if (geometry->indices) {
        const size_t count = (size_t)3 * geometry->count;
        uint8_t *indices = allocate(count, index_size);
        for (size_t i = 0; i < count; i++)
            memcpy(indices + i * index_size, &geometry->indices[i], index_size);
        input.indices =
            upload(layout, index_size, range->primitiveOffset, index_size, indices, index_size, count);
    }
    if (geometry->transform) {
        range->transformOffset = 16 * layout->transform_offset;
        input.transform =
            upload(layout, 16, range->transformOffset, 0, geometry->transform, sizeof(Transform), 1);
    }
    data->vertexData.deviceAddress = input.data.address;
    data->indexData.deviceAddress = input.indices.address;
    data->transformData.deviceAddress = input.transform.address;
    return input;
}

/* Instances given by pointers lie in reverse order, with gaps. */
static Input upload_instances(const Geometry *geometry, uint32_t offset)
{
    const Layout *layout = &geometry->layout;
    const uint32_t count = geometry->count;
    VkAccelerationStructureInstanceKHR *records = allocate(count, sizeof *records);
    for (uint32_t i = 0; i < count; i++)
        records[layout->pointers ? count - 1 - i : i] = instance_record(&geometry->instances[i]);
    if (!layout->pointers)
        return (Input){.data = upload(layout, 16, offset, sizeof *records, records, sizeof *records, count)};

    const size_t stride = sizeof *records + 16;
    Input input = {.data = upload(layout, 16, 0, stride, records, sizeof *records, count)};
    VkDeviceAddress *pointers = allocate(count, sizeof *pointers);
    for (uint32_t i = 0; i < count; i++)
        pointers[i] = input.data.address + (count - 1 - i) * stride;
    input.indices = upload(layout, 8, offset, sizeof *pointers, pointers, sizeof *pointers, count);
    return input;
}

Input input_upload(const Geometry *geometry, VkAccelerationStructureGeometryKHR *description,
                   VkAccelerationStructureBuildRangeInfoKHR *range)
{
    const Layout *layout = &geometry->layout;
    *range = (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = geometry->count};
    if (geometry->type == VK_GEOMETRY_TYPE_TRIANGLES_KHR)
        return upload_triangles(geometry, &description->geometry.triangles, range);

    Input input = {0};
    if (geometry->type == VK_GEOMETRY_TYPE_AABBS_KHR) {
        range->primitiveOffset = 8 * layout->primitive_offset;
        input.data = upload(layout, 8, range->primitiveOffset, description->geometry.aabbs.stride,
                            geometry->aabbs, sizeof(Aabb), geometry->count);
        description->geometry.aabbs.data.deviceAddress = input.data.address;
    } else {
        range->primitiveOffset = 16 * layout->primitive_offset;
        input = upload_instances(geometry, range->primitiveOffset);
        description->geometry.instances.data.deviceAddress =
            layout->pointers ? input.indices.address : input.data.address;
    }
    return input;
}
