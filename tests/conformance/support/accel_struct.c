#include "accel_struct.h"

#include <math.h>

#include "stored.h"

AccelStruct *describe(VkBuildAccelerationStructureFlagsKHR flags, uint32_t count, const Geometry *geometries)
{
    const bool tlas = count && geometries[0].type == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    const AccelStruct accel_struct = {
        .type = tlas ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                     : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = flags | variant.flags,
        .geometries = duplicate(geometries, count * sizeof *geometries),
        .geometry_count = count,
    };
    return duplicate(&accel_struct, sizeof accel_struct);
}

static Primitive primitive_of(const Geometry *geometry, uint32_t geometry_index, uint32_t index)
{
    Primitive primitive = {
        .geometry = geometry_index, .index = index, .flags = geometry->flags, .active = true};
    if (geometry->aabbs) {
        primitive.corners[0] = geometry->aabbs[index].low;
        primitive.corners[1] = geometry->aabbs[index].high;
        primitive.active = !isnan(primitive.corners[0].x);
        return primitive;
    }
    for (uint32_t i = 0; i < 3; i++) {
        const Vec vertex = vertex_as_stored(geometry->layout.format, *corner(*geometry, index, i));
        primitive.corners[i] = geometry->transform ? transformed(geometry->transform, vertex) : vertex;
        primitive.active &= !isnan(vertex.x);
    }
    return primitive;
}

Contents contents_of(const AccelStruct *accel_struct)
{
    const Geometry *geometries = accel_struct->geometries;
    uint32_t *starts = allocate(accel_struct->geometry_count + 1, sizeof *starts);
    Contents contents = {.starts = starts, .geometry_count = accel_struct->geometry_count};
    for (uint32_t i = 0; i < accel_struct->geometry_count; i++) {
        contents.type = geometries[i].type;
        starts[i + 1] = contents.count += geometries[i].count;
    }
    if (contents.type == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
        contents.instances = duplicate(geometries[0].instances, contents.count * sizeof(Instance));
        return contents;
    }
    Primitive *primitives = allocate(contents.count, sizeof *primitives);
    for (uint32_t i = 0; i < accel_struct->geometry_count; i++)
        for (uint32_t index = 0; index < geometries[i].count; index++)
            primitives[starts[i] + index] = primitive_of(&geometries[i], i, index);
    contents.primitives = primitives;
    return contents;
}

static Build plan(const AccelStruct *accel_struct, bool with_inputs)
{
    const uint32_t count = accel_struct->geometry_count;
    VkAccelerationStructureGeometryKHR *descriptions = allocate(count, sizeof *descriptions);
    const VkAccelerationStructureGeometryKHR **pointers = allocate(count, sizeof *pointers);
    const Build build = {
        .info =
            {
                .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
                .type = accel_struct->type,
                .flags = accel_struct->flags,
                .geometryCount = count,
                .pGeometries = accel_struct->geometry_pointers ? NULL : descriptions,
                .ppGeometries = accel_struct->geometry_pointers ? pointers : NULL,
            },
        .ranges = allocate(count, sizeof *build.ranges),
        .counts = allocate(count, sizeof *build.counts),
        .inputs = allocate(count, sizeof *build.inputs),
    };
    for (uint32_t i = 0; i < count; i++) {
        VkAccelerationStructureGeometryKHR *description =
            &descriptions[accel_struct->geometry_pointers ? count - 1 - i : i];
        pointers[i] = description;
        *description = input_describe(&accel_struct->geometries[i]);
        build.counts[i] = accel_struct->geometries[i].count;
        if (with_inputs)
            build.inputs[i] = input_upload(&accel_struct->geometries[i], description, &build.ranges[i]);
    }
    return build;
}

Build plan_inputs(const AccelStruct *accel_struct)
{
    return plan(accel_struct, true);
}

VkAccelerationStructureBuildSizesInfoKHR sizes_of(const AccelStruct *accel_struct)
{
    const Build build = plan(accel_struct, false);
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device.GetAccelerationStructureBuildSizesKHR(
        device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build.info, build.counts, &sizes);
    return sizes;
}

static void destroy_accel_struct(void *handle)
{
    device.DestroyAccelerationStructureKHR(device.handle, *(VkAccelerationStructureKHR *)handle,
                                           device.allocator);
}

void create_in(AccelStruct *accel_struct, Buffer storage)
{
    const VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .pNext = accel_struct->create_chain,
        .createFlags = accel_struct->create_flags,
        .deviceAddress = accel_struct->create_flags &
                                 VK_ACCELERATION_STRUCTURE_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT_KHR
                             ? accel_struct->address
                             : 0,
        .buffer = storage.handle,
        .offset = storage.offset,
        .size = storage.size,
        .type = accel_struct->generic ? VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR : accel_struct->type,
    };
    CHECK_ALLOCATING(
        device.CreateAccelerationStructureKHR(device.handle, &info, device.allocator, &accel_struct->handle));
    DEFER_HANDLE(destroy_accel_struct, accel_struct->handle);
    accel_struct->storage = storage;

    const VkAccelerationStructureDeviceAddressInfoKHR address = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = accel_struct->handle,
    };
    accel_struct->address =
        storage.address ? device.GetAccelerationStructureDeviceAddressKHR(device.handle, &address) : 0;
}

void create(AccelStruct *accel_struct, VkDeviceSize size)
{
    create_in(accel_struct, buffer_create("structure", size, 0));
}

AccelStruct *create_like(const AccelStruct *original, VkDeviceSize size)
{
    AccelStruct *created = duplicate(original, sizeof *original);
    create(created, size);
    return created;
}

static Build plan_into(AccelStruct *destination, VkDeviceSize scratch_size)
{
    Build build = plan_inputs(destination);
    build.scratch = buffer_create("scratch", scratch_size,
                                  device.limits.minAccelerationStructureScratchOffsetAlignment % 256);
    build.info.scratchData.deviceAddress = build.scratch.address;
    build.info.dstAccelerationStructure = destination->handle;
    destination->contents = contents_of(destination);
    return build;
}

Build plan_build(AccelStruct *accel_struct)
{
    const VkAccelerationStructureBuildSizesInfoKHR sizes = sizes_of(accel_struct);
    if (!accel_struct->handle)
        create(accel_struct, sizes.accelerationStructureSize);
    return plan_into(accel_struct, sizes.buildScratchSize);
}

Build plan_update(const AccelStruct *source, AccelStruct *destination)
{
    Build build = plan_into(destination, sizes_of(source).updateScratchSize);
    build.info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    build.info.srcAccelerationStructure = source->handle;
    return build;
}

void record_builds(VkCommandBuffer command_buffer, uint32_t count, const Build *builds)
{
    VkAccelerationStructureBuildGeometryInfoKHR *infos = allocate(count, sizeof *infos);
    const VkAccelerationStructureBuildRangeInfoKHR **ranges = allocate(count, sizeof *ranges);
    for (uint32_t i = 0; i < count; i++) {
        infos[i] = builds[i].info;
        ranges[i] = builds[i].ranges;
    }
    device.CmdBuildAccelerationStructuresKHR(command_buffer, count, infos, ranges);
}

void run_builds(uint32_t count, const Build *builds)
{
    record_builds(commands(), count, builds);
    submit();
    for (const Build *build = builds; build < builds + count; build++) {
        buffer_poison(build->scratch);
        for (uint32_t i = 0; i < build->info.geometryCount; i++) {
            buffer_poison(build->inputs[i].data);
            buffer_poison(build->inputs[i].indices);
            buffer_poison(build->inputs[i].transform);
        }
    }
}

AccelStruct *build(AccelStruct *accel_struct)
{
    const Build planned = plan_build(accel_struct);
    run_builds(1, &planned);
    return accel_struct;
}

AccelStruct *built(Geometry geometry, VkBuildAccelerationStructureFlagsKHR flags)
{
    return build(describe(flags, 1, &geometry));
}

AccelStruct *tlas_of(const AccelStruct *blas)
{
    const Geometry one = instances(1);
    one.instances[0] = instance_of(blas, translation(vec(0, 0, 0)));
    return built(one, 0);
}

const AccelStruct *as_tlas(const AccelStruct *accel_struct)
{
    return accel_struct->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR ? accel_struct
                                                                              : tlas_of(accel_struct);
}

static AccelStruct *update_into(const AccelStruct *source, AccelStruct *destination)
{
    const Build planned = plan_update(source, destination);
    run_builds(1, &planned);
    return destination;
}

AccelStruct *update(AccelStruct *accel_struct)
{
    return update_into(accel_struct, accel_struct);
}

AccelStruct *updated_copy(const AccelStruct *source)
{
    return update_into(source, create_like(source, sizes_of(source).accelerationStructureSize));
}

void record_copy(VkCommandBuffer command_buffer, const AccelStruct *source, const AccelStruct *destination,
                 VkCopyAccelerationStructureModeKHR mode)
{
    const VkCopyAccelerationStructureInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
        .src = source->handle,
        .dst = destination->handle,
        .mode = mode,
    };
    device.CmdCopyAccelerationStructureKHR(command_buffer, &info);
}

static AccelStruct *copied(const AccelStruct *source, VkDeviceSize size,
                           VkCopyAccelerationStructureModeKHR mode)
{
    AccelStruct *copy = create_like(source, size);
    record_copy(commands(), source, copy, mode);
    submit();
    return copy;
}

AccelStruct *cloned(const AccelStruct *source)
{
    return copied(source, source->storage.size, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
}

AccelStruct *compacted(const AccelStruct *source)
{
    const uint64_t size = property(source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR);
    REQUIRE(size > 0 && size <= source->storage.size, "%llu bytes compact to %llu",
            (unsigned long long)source->storage.size, (unsigned long long)size);
    return copied(source, size, VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
}

void record_serialize(VkCommandBuffer command_buffer, const AccelStruct *source, Buffer data)
{
    const VkCopyAccelerationStructureToMemoryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
        .src = source->handle,
        .dst.deviceAddress = data.address,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
    };
    device.CmdCopyAccelerationStructureToMemoryKHR(command_buffer, &info);
}

Serialized *serialized(const AccelStruct *source)
{
    const uint64_t size = property(source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR);
    assert_in_range(size, sizeof(Serialized), 2 * source->storage.size + 4096);
    const Buffer buffer = buffer_create("serialized data", size, 0);
    record_serialize(commands(), source, buffer);
    Serialized *data = buffer_read(buffer);
    assert_int_equal(data->size, size);
    const char *problem = device.layered ? stored_error(data, size) : NULL;
    REQUIRE(!problem, "the serialized data is malformed: %s", problem);
    return data;
}

bool is_compatible(const Serialized *data)
{
    const VkAccelerationStructureVersionInfoKHR version = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_VERSION_INFO_KHR, NULL, (const uint8_t *)data};
    VkAccelerationStructureCompatibilityKHR answer;
    device.GetDeviceAccelerationStructureCompatibilityKHR(device.handle, &version, &answer);
    return answer == VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR;
}

void record_deserialize(VkCommandBuffer command_buffer, Buffer data, const AccelStruct *destination)
{
    const VkCopyMemoryToAccelerationStructureInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
        .src.deviceAddress = data.address,
        .dst = destination->handle,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
    };
    device.CmdCopyMemoryToAccelerationStructureKHR(command_buffer, &info);
    device.has_deserialized = true;
}

AccelStruct *deserialized(const Serialized *data, const AccelStruct *original)
{
    AccelStruct *accel_struct = create_like(original, data->deserialized_size);
    const Buffer buffer = buffer_with_data("serialized data", data, data->size, 0);
    record_deserialize(commands(), buffer, accel_struct);
    submit();
    buffer_poison(buffer);
    return accel_struct;
}

static void destroy_query_pool(void *pool)
{
    vkDestroyQueryPool(device.handle, *(VkQueryPool *)pool, device.allocator);
}

VkQueryPool query_pool(VkQueryType type, uint32_t count)
{
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count};
    VkQueryPool pool;
    CHECK_ALLOCATING(vkCreateQueryPool(device.handle, &info, device.allocator, &pool));
    DEFER_HANDLE(destroy_query_pool, pool);
    return pool;
}

uint64_t property(const AccelStruct *accel_struct, VkQueryType type)
{
    VkQueryPool pool = query_pool(type, 1);
    vkCmdResetQueryPool(commands(), pool, 0, 1);
    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), 1, &accel_struct->handle, type, pool, 0);
    submit();
    uint64_t value;
    CHECK(vkGetQueryPoolResults(device.handle, pool, 0, 1, sizeof value, &value, sizeof value,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return value;
}

CoppiceHeader header_of(const AccelStruct *accel_struct)
{
    skip_unless_layered();
    return *(CoppiceHeader *)buffer_read(buffer_part(accel_struct->storage, 0, sizeof(CoppiceHeader)));
}
