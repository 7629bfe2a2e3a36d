#include "cli/client/accel_struct.h"

#include "cli/common/command.h"
#include "os/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct accel_struct create_in_buffer(const struct gpu *gpu, VkAccelerationStructureTypeKHR type,
                                            VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size)
{
    struct accel_struct accel_struct = {0};
    VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = buffer,
        .offset = offset,
        .size = size,
        .type = type,
    };
    CHECK(gpu->CreateAccelerationStructureKHR(gpu->device, &info, NULL, &accel_struct.handle));
    VkAccelerationStructureDeviceAddressInfoKHR address = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = accel_struct.handle,
    };
    accel_struct.address = gpu->GetAccelerationStructureDeviceAddressKHR(gpu->device, &address);
    return accel_struct;
}

static struct accel_struct create_with_storage(const struct gpu *gpu, VkAccelerationStructureTypeKHR type,
                                               VkDeviceSize size)
{
    struct buffer storage = buffer_create(gpu, size);
    struct accel_struct accel_struct = create_in_buffer(gpu, type, storage.handle, 0, size);
    accel_struct.storage = storage;
    return accel_struct;
}

struct accel_struct accel_struct_create(const struct gpu *gpu, VkDeviceSize size)
{
    return create_with_storage(gpu, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, size);
}

void accel_struct_destroy(const struct gpu *gpu, const struct accel_struct *accel_struct)
{
    gpu->DestroyAccelerationStructureKHR(gpu->device, accel_struct->handle, NULL);
    buffer_destroy(gpu, &accel_struct->storage);
}

VkDeviceSize accel_struct_query_size(const struct gpu *gpu, const struct accel_struct *accel_struct,
                                     VkQueryType type)
{
    VkQueryPool pool = gpu_create_queries(gpu, type, 1);
    gpu_begin(gpu);
    vkCmdResetQueryPool(gpu->commands, pool, 0, 1);
    gpu->CmdWriteAccelerationStructuresPropertiesKHR(gpu->commands, 1, &accel_struct->handle, type, pool, 0);
    gpu_finish(gpu);
    uint64_t size;
    gpu_read_queries(gpu, pool, 1, &size);
    vkDestroyQueryPool(gpu->device, pool, NULL);
    return size;
}

void *accel_struct_serialize(const struct gpu *gpu, const struct accel_struct *accel_struct, size_t *size)
{
    *size = (size_t)accel_struct_query_size(gpu, accel_struct,
                                            VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR);
    struct buffer buffer = buffer_create(gpu, *size);
    VkCopyAccelerationStructureToMemoryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
        .src = accel_struct->handle,
        .dst.deviceAddress = buffer.address,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
    };
    gpu_begin(gpu);
    gpu->CmdCopyAccelerationStructureToMemoryKHR(gpu->commands, &info);
    gpu_finish(gpu);
    void *data = allocate(*size, 1);
    buffer_download(gpu, &buffer, NULL, 1, *size, data);
    buffer_destroy(gpu, &buffer);
    return data;
}

struct accel_struct accel_struct_deserialize(const struct gpu *gpu, const void *data, size_t size)
{
    struct {
        uint8_t uuids[2][VK_UUID_SIZE];
        uint64_t serialized_size, deserialized_size;
    } header;
    memcpy(&header, data, sizeof(header));
    struct accel_struct accel_struct =
        create_with_storage(gpu, VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR, header.deserialized_size);
    struct buffer buffer = buffer_upload(gpu, data, size);
    VkCopyMemoryToAccelerationStructureInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
        .src.deviceAddress = buffer.address,
        .dst = accel_struct.handle,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
    };
    gpu_begin(gpu);
    gpu->CmdCopyMemoryToAccelerationStructureKHR(gpu->commands, &info);
    gpu_finish(gpu);
    buffer_destroy(gpu, &buffer);
    return accel_struct;
}

static struct geometry opaque_geometry(VkGeometryTypeKHR type, uint32_t primitive_count)
{
    return (struct geometry){
        .description.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .description.geometryType = type,
        .description.flags = VK_GEOMETRY_OPAQUE_BIT_KHR,
        .range.primitiveCount = primitive_count,
    };
}

struct geometry triangle_geometry(VkDeviceAddress vertices, uint32_t vertex_count, VkDeviceAddress indices,
                                  uint32_t triangle_count)
{
    struct geometry geometry = opaque_geometry(VK_GEOMETRY_TYPE_TRIANGLES_KHR, triangle_count);
    geometry.description.geometry.triangles = (VkAccelerationStructureGeometryTrianglesDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
        .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
        .vertexData.deviceAddress = vertices,
        .vertexStride = 3 * sizeof(float),
        .maxVertex = vertex_count - 1,
        .indexType = indices ? VK_INDEX_TYPE_UINT32 : VK_INDEX_TYPE_NONE_KHR,
        .indexData.deviceAddress = indices,
    };
    return geometry;
}

struct geometry instance_geometry(VkDeviceAddress instances, uint32_t count)
{
    struct geometry geometry = opaque_geometry(VK_GEOMETRY_TYPE_INSTANCES_KHR, count);
    geometry.description.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data.deviceAddress = instances,
    };
    return geometry;
}

VkAccelerationStructureInstanceKHR accel_struct_instance(const struct accel_struct *accel_struct,
                                                         VkTransformMatrixKHR transform,
                                                         uint32_t custom_index)
{
    return (VkAccelerationStructureInstanceKHR){
        .transform = transform,
        .instanceCustomIndex = custom_index & 0xffffff,
        .mask = 0xff,
        .accelerationStructureReference = accel_struct->address,
    };
}

static VkAccelerationStructureBuildGeometryInfoKHR
make_build_info(const VkAccelerationStructureGeometryKHR *geometries, uint32_t count,
                VkBuildAccelerationStructureFlagsKHR flags)
{
    return (VkAccelerationStructureBuildGeometryInfoKHR){
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = geometries->geometryType == VK_GEOMETRY_TYPE_INSTANCES_KHR
                    ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                    : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = flags,
        .geometryCount = count,
        .pGeometries = geometries,
    };
}

/* The build's scratch size is enough for an update too, where one is allowed. */
static VkAccelerationStructureBuildSizesInfoKHR
query_sizes(const struct gpu *gpu, const VkAccelerationStructureBuildGeometryInfoKHR *info,
            const uint32_t *primitive_counts)
{
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    gpu->GetAccelerationStructureBuildSizesKHR(gpu->device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
                                               info, primitive_counts, &sizes);
    if ((info->flags & ALLOW_UPDATE) && sizes.updateScratchSize > sizes.buildScratchSize)
        sizes.buildScratchSize = sizes.updateScratchSize;
    return sizes;
}

struct accel_struct blas_build(const struct gpu *gpu, const struct geometry *geometries, uint32_t count,
                               VkBuildAccelerationStructureFlagsKHR flags)
{
    VkAccelerationStructureGeometryKHR *descriptions = allocate(count, sizeof(*descriptions));
    VkAccelerationStructureBuildRangeInfoKHR *ranges = allocate(count, sizeof(*ranges));
    uint32_t *primitive_counts = allocate(count, sizeof(*primitive_counts));
    for (uint32_t i = 0; i < count; i++) {
        descriptions[i] = geometries[i].description;
        ranges[i] = geometries[i].range;
        primitive_counts[i] = ranges[i].primitiveCount;
    }
    VkAccelerationStructureBuildGeometryInfoKHR info = make_build_info(descriptions, count, flags);
    VkAccelerationStructureBuildSizesInfoKHR sizes = query_sizes(gpu, &info, primitive_counts);
    struct accel_struct blas = accel_struct_create(gpu, sizes.accelerationStructureSize);
    struct buffer scratch = buffer_create(gpu, sizes.buildScratchSize);
    info.dstAccelerationStructure = blas.handle;
    info.scratchData.deviceAddress = scratch.address;

    const VkAccelerationStructureBuildRangeInfoKHR *first_range = ranges;
    gpu_begin(gpu);
    gpu->CmdBuildAccelerationStructuresKHR(gpu->commands, 1, &info, &first_range);
    gpu_finish(gpu);
    buffer_destroy(gpu, &scratch);
    free(primitive_counts);
    free(ranges);
    free(descriptions);
    return blas;
}

struct build build_create(const struct gpu *gpu, const struct geometry *geometries, uint32_t count,
                          VkBuildAccelerationStructureFlagsKHR flags)
{
    struct build build = {
        .count = count,
        .accel_structs = allocate(count, sizeof(*build.accel_structs)),
        .geometries = allocate(count, sizeof(*build.geometries)),
        .infos = allocate(count, sizeof(*build.infos)),
        .ranges = allocate(count, sizeof(*build.ranges)),
    };
    VkAccelerationStructureBuildSizesInfoKHR *sizes = allocate(count, sizeof(*sizes));
    VkDeviceSize storage = 0, scratch = 0;
    for (uint32_t i = 0; i < count; i++) {
        build.geometries[i] = geometries[i];
        build.ranges[i] = &build.geometries[i].range;
        build.infos[i] = make_build_info(&build.geometries[i].description, 1, flags);
        sizes[i] = query_sizes(gpu, &build.infos[i], &build.ranges[i]->primitiveCount);
        storage += align_up(sizes[i].accelerationStructureSize);
        scratch += align_up(sizes[i].buildScratchSize);
    }
    build.storage = buffer_create(gpu, storage);
    build.scratch = buffer_create(gpu, scratch);

    storage = scratch = 0;
    for (uint32_t i = 0; i < count; i++) {
        build.accel_structs[i] = create_in_buffer(gpu, build.infos[i].type, build.storage.handle, storage,
                                                  sizes[i].accelerationStructureSize);
        build.infos[i].dstAccelerationStructure = build.accel_structs[i].handle;
        build.infos[i].scratchData.deviceAddress = build.scratch.address + scratch;
        storage += align_up(sizes[i].accelerationStructureSize);
        scratch += align_up(sizes[i].buildScratchSize);
    }
    free(sizes);
    return build;
}

void build_destroy(const struct gpu *gpu, const struct build *build)
{
    for (uint32_t i = 0; i < build->count; i++)
        accel_struct_destroy(gpu, &build->accel_structs[i]);
    buffer_destroy(gpu, &build->storage);
    buffer_destroy(gpu, &build->scratch);
    free(build->accel_structs);
    free(build->geometries);
    free(build->infos);
    free(build->ranges);
}

void build_record(const struct gpu *gpu, const struct build *build)
{
    gpu->CmdBuildAccelerationStructuresKHR(gpu->commands, build->count, build->infos, build->ranges);
}

double build_run(const struct gpu *gpu, const struct build *build)
{
    gpu_begin(gpu);
    build_record(gpu, build);
    return gpu_finish(gpu);
}

void build_run_twice(const struct gpu *gpu, const struct build *build, struct build_seconds *seconds)
{
    double start = os_clock_seconds();
    gpu_begin_repeatable(gpu);
    build_record(gpu, build);
    gpu_finish(gpu);
    double first = os_clock_seconds() - start;
    seconds->device += gpu_repeat(gpu);
    double second = os_clock_seconds() - start - first;
    seconds->first += first;
    seconds->compilation += fmax(first - second, 0);
}
