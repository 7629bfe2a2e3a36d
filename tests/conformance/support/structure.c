#include "structure.h"

#include <math.h>

#include "stored.h"

Structure *describe(VkBuildAccelerationStructureFlagsKHR flags, uint32_t count, const Geometry *geometries)
{
    const bool top = count && geometries[0].type == VK_GEOMETRY_TYPE_INSTANCES_KHR;
    const Structure structure = {
        .type = top ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                    : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = flags | variant.flags,
        .geometries = duplicate(geometries, count * sizeof *geometries),
        .geometry_count = count,
    };
    return duplicate(&structure, sizeof structure);
}

static Primitive primitive_of(const Geometry *geometry, uint32_t geometry_index, uint32_t index)
{
    Primitive primitive = {
        .geometry = geometry_index, .index = index, .flags = geometry->flags, .active = true};
    if (geometry->boxes) {
        primitive.corners[0] = geometry->boxes[index].low;
        primitive.corners[1] = geometry->boxes[index].high;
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

Contents contents_of(const Structure *structure)
{
    const Geometry *geometries = structure->geometries;
    uint32_t *starts = allocate(structure->geometry_count + 1, sizeof *starts);
    Contents contents = {.starts = starts, .geometry_count = structure->geometry_count};
    for (uint32_t i = 0; i < structure->geometry_count; i++) {
        contents.type = geometries[i].type;
        starts[i + 1] = contents.count += geometries[i].count;
    }
    if (contents.type == VK_GEOMETRY_TYPE_INSTANCES_KHR) {
        contents.instances = duplicate(geometries[0].instances, contents.count * sizeof(Instance));
        return contents;
    }
    Primitive *primitives = allocate(contents.count, sizeof *primitives);
    for (uint32_t i = 0; i < structure->geometry_count; i++)
        for (uint32_t index = 0; index < geometries[i].count; index++)
            primitives[starts[i] + index] = primitive_of(&geometries[i], i, index);
    contents.primitives = primitives;
    return contents;
}

static Build plan(const Structure *structure, bool with_inputs)
{
    const uint32_t count = structure->geometry_count;
    VkAccelerationStructureGeometryKHR *descriptions = allocate(count, sizeof *descriptions);
    const VkAccelerationStructureGeometryKHR **pointers = allocate(count, sizeof *pointers);
    const Build build = {
        .info =
            {
                .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
                .type = structure->type,
                .flags = structure->flags,
                .geometryCount = count,
                .pGeometries = structure->geometry_pointers ? NULL : descriptions,
                .ppGeometries = structure->geometry_pointers ? pointers : NULL,
            },
        .ranges = allocate(count, sizeof *build.ranges),
        .counts = allocate(count, sizeof *build.counts),
        .inputs = allocate(count, sizeof *build.inputs),
    };
    for (uint32_t i = 0; i < count; i++) {
        VkAccelerationStructureGeometryKHR *description =
            &descriptions[structure->geometry_pointers ? count - 1 - i : i];
        pointers[i] = description;
        *description = input_describe(&structure->geometries[i]);
        build.counts[i] = structure->geometries[i].count;
        if (with_inputs)
            build.inputs[i] = input_upload(&structure->geometries[i], description, &build.ranges[i]);
    }
    return build;
}

Build plan_inputs(const Structure *structure)
{
    return plan(structure, true);
}

VkAccelerationStructureBuildSizesInfoKHR sizes_of(const Structure *structure)
{
    const Build build = plan(structure, false);
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    device.GetAccelerationStructureBuildSizesKHR(
        device.handle, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build.info, build.counts, &sizes);
    return sizes;
}

static void destroy_structure(void *handle)
{
    device.DestroyAccelerationStructureKHR(device.handle, handle, device.allocator);
}

void create_in(Structure *structure, Buffer storage)
{
    const VkAccelerationStructureCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .createFlags = structure->create_flags,
        .deviceAddress = structure->create_flags ? structure->address : 0,
        .buffer = storage.handle,
        .offset = storage.offset,
        .size = storage.size,
        .type = structure->generic ? VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR : structure->type,
    };
    CHECK_ALLOCATING(
        device.CreateAccelerationStructureKHR(device.handle, &info, device.allocator, &structure->handle));
    defer(destroy_structure, structure->handle);
    structure->storage = storage;

    const VkAccelerationStructureDeviceAddressInfoKHR address = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = structure->handle,
    };
    structure->address =
        storage.address ? device.GetAccelerationStructureDeviceAddressKHR(device.handle, &address) : 0;
}

void create(Structure *structure, VkDeviceSize size)
{
    create_in(structure, buffer_dirty("structure", size, 0));
}

Structure *twin_of(const Structure *original, VkDeviceSize size)
{
    Structure *twin = duplicate(original, sizeof *original);
    create(twin, size);
    return twin;
}

static Build plan_into(Structure *destination, VkDeviceSize scratch_size)
{
    Build build = plan_inputs(destination);
    build.scratch = buffer_dirty("scratch", scratch_size,
                                 device.limits.minAccelerationStructureScratchOffsetAlignment % 256);
    build.info.scratchData.deviceAddress = build.scratch.address;
    build.info.dstAccelerationStructure = destination->handle;
    destination->contents = contents_of(destination);
    return build;
}

Build plan_build(Structure *structure)
{
    const VkAccelerationStructureBuildSizesInfoKHR sizes = sizes_of(structure);
    if (!structure->handle)
        create(structure, sizes.accelerationStructureSize);
    return plan_into(structure, sizes.buildScratchSize);
}

Build plan_update(const Structure *source, Structure *destination)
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
        buffer_spoil(build->scratch);
        for (uint32_t i = 0; i < build->info.geometryCount; i++) {
            buffer_spoil(build->inputs[i].data);
            buffer_spoil(build->inputs[i].indices);
            buffer_spoil(build->inputs[i].transform);
        }
    }
}

Structure *build(Structure *structure)
{
    const Build planned = plan_build(structure);
    run_builds(1, &planned);
    return structure;
}

Structure *built(Geometry geometry, VkBuildAccelerationStructureFlagsKHR flags)
{
    return build(describe(flags, 1, &geometry));
}

Structure *top_of(const Structure *bottom)
{
    const Geometry one = instances(1);
    one.instances[0] = instance_of(bottom, moved(vec(0, 0, 0)));
    return built(one, 0);
}

const Structure *as_top(const Structure *structure)
{
    return structure->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR ? structure : top_of(structure);
}

static Structure *update_into(const Structure *source, Structure *destination)
{
    const Build planned = plan_update(source, destination);
    run_builds(1, &planned);
    return destination;
}

Structure *update(Structure *structure)
{
    return update_into(structure, structure);
}

Structure *updated_copy(const Structure *source)
{
    return update_into(source, twin_of(source, sizes_of(source).accelerationStructureSize));
}

void record_copy(VkCommandBuffer command_buffer, const Structure *source, const Structure *destination,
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

static Structure *copied(const Structure *source, VkDeviceSize size, VkCopyAccelerationStructureModeKHR mode)
{
    Structure *copy = twin_of(source, size);
    record_copy(commands(), source, copy, mode);
    submit();
    return copy;
}

Structure *cloned(const Structure *source)
{
    return copied(source, source->storage.size, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
}

Structure *compacted(const Structure *source)
{
    const uint64_t size = property(source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR);
    REQUIRE(size > 0 && size <= source->storage.size, "%llu bytes compact to %llu",
            (unsigned long long)source->storage.size, (unsigned long long)size);
    return copied(source, size, VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
}

void record_serialize(VkCommandBuffer command_buffer, const Structure *source, Buffer data)
{
    const VkCopyAccelerationStructureToMemoryInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
        .src = source->handle,
        .dst.deviceAddress = data.address,
        .mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
    };
    device.CmdCopyAccelerationStructureToMemoryKHR(command_buffer, &info);
}

Serialized *serialized(const Structure *source)
{
    const uint64_t size = property(source, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR);
    assert_in_range(size, sizeof(Serialized), 2 * source->storage.size + 4096);
    const Buffer buffer = buffer_dirty("serialized data", size, 0);
    record_serialize(commands(), source, buffer);
    Serialized *data = buffer_read(buffer);
    assert_int_equal(data->size, size);
    const char *fault = device.layered ? stored_fault(data, size) : NULL;
    REQUIRE(!fault, "the serialized data is malformed: %s", fault);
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

void record_deserialize(VkCommandBuffer command_buffer, Buffer data, const Structure *destination)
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

Structure *deserialized(const Serialized *data, const Structure *original)
{
    Structure *structure = twin_of(original, data->deserialized_size);
    const Buffer buffer = buffer_holding("serialized data", data, data->size, 0);
    record_deserialize(commands(), buffer, structure);
    submit();
    buffer_spoil(buffer);
    return structure;
}

static void destroy_query_pool(void *pool)
{
    vkDestroyQueryPool(device.handle, pool, device.allocator);
}

VkQueryPool query_pool(VkQueryType type, uint32_t count)
{
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = type, .queryCount = count};
    VkQueryPool pool;
    CHECK_ALLOCATING(vkCreateQueryPool(device.handle, &info, device.allocator, &pool));
    defer(destroy_query_pool, pool);
    return pool;
}

uint64_t property(const Structure *structure, VkQueryType type)
{
    VkQueryPool pool = query_pool(type, 1);
    vkCmdResetQueryPool(commands(), pool, 0, 1);
    device.CmdWriteAccelerationStructuresPropertiesKHR(commands(), 1, &structure->handle, type, pool, 0);
    submit();
    uint64_t value;
    CHECK(vkGetQueryPoolResults(device.handle, pool, 0, 1, sizeof value, &value, sizeof value,
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    return value;
}

CoppiceHeader header_of(const Structure *structure)
{
    skip_unless_layered();
    return *(CoppiceHeader *)buffer_read(buffer_part(structure->storage, 0, sizeof(CoppiceHeader)));
}
