/* The library, on a device with no layer and no ray tracing: builds, decoding, and what they record. */
#include <coppice/coppice.h>
#include <math.h>
#include <string.h>

#include "support/library.h"
#include "support/mock.h"

static CoppiceDevice *library;
static uint32_t dispatch_count, barrier_count, pipeline_count;

static VKAPI_ATTR void VKAPI_CALL count_dispatch(VkCommandBuffer command_buffer, uint32_t x, uint32_t y,
                                                 uint32_t z)
{
    dispatch_count++;
    vkCmdDispatch(command_buffer, x, y, z);
}

static VKAPI_ATTR void VKAPI_CALL count_indirect(VkCommandBuffer command_buffer, VkBuffer buffer,
                                                 VkDeviceSize offset)
{
    dispatch_count++;
    vkCmdDispatchIndirect(command_buffer, buffer, offset);
}

static VKAPI_ATTR void VKAPI_CALL count_barrier(VkCommandBuffer command_buffer, VkPipelineStageFlags from,
                                                VkPipelineStageFlags to, VkDependencyFlags flags,
                                                uint32_t memory_count, const VkMemoryBarrier *memory,
                                                uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                                uint32_t image_count, const VkImageMemoryBarrier *images)
{
    barrier_count++;
    vkCmdPipelineBarrier(command_buffer, from, to, flags, memory_count, memory, buffer_count, buffers,
                         image_count, images);
}

static VKAPI_ATTR VkResult VKAPI_CALL count_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                      const VkComputePipelineCreateInfo *infos,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipeline *pipelines)
{
    pipeline_count += count;
    return vkCreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL counting_proc_addr(VkDevice handle, const char *name)
{
    if (!strcmp(name, "vkCreateComputePipelines"))
        return (PFN_vkVoidFunction)count_pipelines;
    if (!strcmp(name, "vkCmdDispatch"))
        return (PFN_vkVoidFunction)count_dispatch;
    if (!strcmp(name, "vkCmdDispatchIndirect"))
        return (PFN_vkVoidFunction)count_indirect;
    if (!strcmp(name, "vkCmdPipelineBarrier"))
        return (PFN_vkVoidFunction)count_barrier;
    return vkGetDeviceProcAddr(handle, name);
}

static CoppiceDeviceInfo device_info(void)
{
    CoppiceDeviceInfo info = library_info();
    info.get_device_proc_addr = counting_proc_addr;
    return info;
}

static void open_library(void)
{
    assert_null(coppice_missing_requirement(device.instance, device.physical, vkGetInstanceProcAddr));
    library = library_with(device_info());
}

static CoppiceRecorder *recorder(void)
{
    return library_recorder(library);
}

static const CoppiceDecodedHeader *decoded(const AccelStruct *accel_struct, VkDeviceSize capacity)
{
    const Buffer output = buffer_create("decoded structure", capacity, 16);
    CHECK(coppice_cmd_decode(recorder(), accel_struct->address, output.address, capacity));
    return buffer_read(output);
}

/* Floats come back bit for bit, unless the device had to compute them. */
static void expect_primitive(const Geometry *geometry, const Primitive *primitive, const float *got,
                             size_t count)
{
    float expected[9];
    memcpy(expected, primitive->corners, sizeof expected);
    const bool computed = geometry->transform || geometry->layout.format;
    for (size_t i = 0; i < count; i++) {
        const bool same = computed ? fabsf(got[i] - expected[i]) < 1e-6f
                                   : got[i] == expected[i] && !signbit(got[i]) == !signbit(expected[i]);
        REQUIRE(primitive->active ? same : isnan(got[i]),
                "geometry %u, primitive %u: float %zu is %.9g, not %.9g", primitive->geometry,
                primitive->index, i, got[i], expected[i]);
    }
}

static void expect_decoded(const AccelStruct *accel_struct)
{
    const Contents *contents = &accel_struct->contents;
    const size_t floats = contents->instances ? 16 : contents->type == VK_GEOMETRY_TYPE_AABBS_KHR ? 6 : 9;
    const size_t size = sizeof(CoppiceDecodedHeader) +
                        contents->geometry_count * sizeof(CoppiceDecodedGeometry) +
                        contents->count * floats * sizeof(float);
    assert_int_equal(decoded(accel_struct, sizeof(CoppiceDecodedHeader))->size, size);
    const CoppiceDecodedHeader *header = decoded(accel_struct, size);
    assert_int_equal(header->size, size);
    assert_int_equal(header->geometry_type, contents->type);
    assert_int_equal(header->geometry_count, contents->geometry_count);

    const CoppiceDecodedGeometry *geometries = (const void *)(header + 1);
    for (uint32_t i = 0; i < contents->geometry_count; i++) {
        assert_int_equal(geometries[i].first_primitive, contents->starts[i]);
        assert_int_equal(geometries[i].primitive_count, accel_struct->geometries[i].count);
        assert_int_equal(geometries[i].flags, contents->instances ? 0 : accel_struct->geometries[i].flags);
    }
    const float *data = (const void *)(geometries + contents->geometry_count);
    for (uint32_t i = 0; i < contents->count; i++, data += floats) {
        if (contents->instances) {
            const VkAccelerationStructureInstanceKHR expected = instance_record(&contents->instances[i]);
            assert_memory_equal(data, &expected, sizeof expected);
        } else {
            expect_primitive(&accel_struct->geometries[contents->primitives[i].geometry],
                             &contents->primitives[i], data, floats);
        }
    }
}

/* With inactive and degenerate primitives, an empty geometry, and in kind 0 a transform. */
static AccelStruct *irregular_accel_struct(uint32_t kind, uint32_t count, const AccelStruct *blas)
{
    context("kind %u of %u primitives", kind, count);
    Geometry geometries[] = {opaque(terrain(count)), triangles(0), unindexed(terrain(9)), terrain(9)};
    geometries[3].transform = duplicate((Transform[]){random_transform(1)}, sizeof(Transform));
    geometries[3].layout.format = VK_FORMAT_R16G16B16A16_SNORM;
    set_triangle(geometries[2], 4, vec(1, -0.0f, 3), vec(1, -0.0f, 3), vec(1, 0, 3));
    if (kind == 1)
        geometries[0] = scattered_aabbs(count);
    if (kind == 2)
        geometries[0] = scattered_instances(count, blas);
    for (uint32_t i = 0; kind == 2 && i < count; i++) {
        geometries[0].instances[i].mask = i % 256;
        geometries[0].instances[i].flags = i % 12;
    }
    deactivate(geometries[0], 3);
    return describe(ALLOW_UPDATE | ALLOW_COMPACTION, kind ? 1 : COUNT(geometries), geometries);
}

TEST(decoding_returns_what_the_layer_built_and_updated)
{
    skip_unless_layered();
    open_library();
    const AccelStruct *blas = built(terrain(2), 0);
    for (uint32_t i = 0; i < 6; i++) {
        AccelStruct *accel_struct = build(irregular_accel_struct(i % 3, i < 3 ? 40 : 1500, blas));
        expect_decoded(accel_struct);
        expect_decoded(build(describe(FAST_TRACE, accel_struct->geometry_count, accel_struct->geometries)));
        jitter(accel_struct->geometries[0], 0.1f);
        expect_decoded(update(compacted(deserialized(serialized(accel_struct), accel_struct))));
    }
    expect_decoded(build(describe(0, 0, NULL)));
    expect_decoded(built(slivers(1100), FAST_TRACE));

    const Geometry placed = scattered_instances(20, built(terrain(100), 0));
    for (uint32_t i = 0; i < placed.count; i++)
        placed.instances[i].transform = random_transform(0.1f);
    const AccelStruct *rebraided = built(placed, FAST_TRACE);
    assert_true(header_of(rebraided).plain_block);
    expect_decoded(rebraided);
}

TEST(built_without_the_layer_and_traced_on_another_device)
{
    skip_unless_layered();
    const AccelStruct *original = built(terrain(1500), 0);
    const size_t capacity = 2 * original->storage.size;
    Serialized *data = allocate(1, capacity);

    device_push(&(DeviceOptions){.without_layer = true});
    open_library();
    AccelStruct *same = describe(0, 1, original->geometries);
    CHECK(coppice_cmd_build(recorder(), 1, (CoppiceBuild[]){library_plan_build(library, same)}));
    submit();
    expect_decoded(same);
    const Buffer output = buffer_create("serialized data", capacity, 0);
    CHECK(coppice_cmd_serialize(recorder(), same->address, output.address));
    memcpy(data, buffer_read(output), capacity);
    device_pop();

    assert_true(coppice_is_compatible((const uint8_t *)data));
    expect_scene(deserialized(data, original));
}

TEST(the_devices_empty_accel_struct_is_copied_like_any_other)
{
    skip_unless_layered();
    open_library();
    VkDeviceAddress empty;
    CHECK(coppice_get_empty_structure(library, &empty));
    const AccelStruct *original = build(describe(0, 0, NULL)),
                      *clone = create_like(original, original->storage.size);
    CHECK(coppice_cmd_copy(recorder(), empty, clone->address));
    const CoppiceHeader expected = header_of(original), got = header_of(clone);
    assert_memory_equal(&got, &expected, sizeof got);
    expect_empty(deserialized(serialized(clone), original));
}

/* Records without running. */
static void record_batch(uint32_t count, uint32_t triangle_count, VkBuildAccelerationStructureModeKHR mode)
{
    const Geometry geometry = terrain(triangle_count);
    CoppiceBuild *builds = allocate(count, sizeof *builds);
    for (uint32_t i = 0; i < count; i++) {
        builds[i] = library_plan_build(library, describe(ALLOW_UPDATE, 1, &geometry));
        builds[i].source = builds[i].destination;
        ((VkAccelerationStructureBuildGeometryInfoKHR *)builds[i].info)->mode = mode;
    }
    dispatch_count = barrier_count = 0;
    CHECK(coppice_cmd_build(recorder(), count, builds));
    device_abandon_commands();
}

TEST(a_kernel_is_created_when_it_is_first_needed)
{
    pipeline_count = 0;
    open_library();
    assert_int_equal(pipeline_count, 0);
    record_batch(1, 10, VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR);
    const uint32_t for_small = pipeline_count;
    assert_in_range(for_small, 1, dispatch_count);
    record_batch(1, 10, VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR);
    assert_int_equal(pipeline_count, for_small);
}

TEST(small_builds_share_dispatches_and_large_ones_barriers)
{
    open_library();
    for (uint32_t mode = 0; mode <= VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR; mode++) {
        record_batch(1, 100, mode);
        const uint32_t dispatches = dispatch_count;
        record_batch(200, 100, mode);
        assert_in_range(dispatch_count, 1, dispatches);

        record_batch(1, 3000, mode);
        const uint32_t barriers = barrier_count;
        record_batch(8, 3000, mode);
        assert_in_range(barrier_count, mode ? 0 : 1, barriers);
    }
}

/* They share their input, and lie side by side in one buffer. */
TEST(more_builds_than_the_workgroup_count_limit)
{
    enum {
        BATCH = 65535 + 3,
        CAPACITY = 1024
    };
    open_library();
    AccelStruct *accel_struct = describe(0, 1, (Geometry[]){terrain(1)});
    const CoppiceBuild one = library_plan_build(library, accel_struct);
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    coppice_get_build_sizes(library, one.info, &one.ranges->primitiveCount, &sizes);
    assert_true(sizes.accelerationStructureSize <= CAPACITY && sizes.buildScratchSize <= CAPACITY);

    const Buffer storage = buffer_create("structures", (VkDeviceSize)BATCH * CAPACITY, 0),
                 scratch = buffer_create("scratch", (VkDeviceSize)BATCH * CAPACITY, 0);
    CoppiceBuild *builds = allocate(BATCH, sizeof *builds);
    VkAccelerationStructureBuildGeometryInfoKHR *infos = allocate(BATCH, sizeof *infos);
    for (size_t i = 0; i < BATCH; i++) {
        infos[i] = *one.info;
        infos[i].scratchData.deviceAddress = scratch.address + i * CAPACITY;
        builds[i] = (CoppiceBuild){.size = sizeof *builds,
                                   .info = &infos[i],
                                   .destination = storage.address + i * CAPACITY,
                                   .ranges = one.ranges};
    }
    CHECK(coppice_cmd_build(recorder(), BATCH, builds));
    const uint8_t *all = buffer_read(storage);
    accel_struct->address = storage.address;
    expect_decoded(accel_struct);
    const size_t used = (size_t)((const CoppiceHeader *)all)->block_count * COPPICE_BLOCK;
    for (size_t i = 1; i < BATCH; i++)
        REQUIRE(!memcmp(all, all + i * CAPACITY, used), "structure %zu differs from the first", i);
}

TEST(unknown_struct_sizes_flags_and_properties_are_refused)
{
    open_library();
    const CoppiceBuild good = library_plan_build(library, describe(0, 1, (Geometry[]){terrain(2)}));
    CoppiceBuild builds[] = {good, good, good};
    builds[0].size = 0;
    builds[1].size += 8;
    builds[2].flags = 1;
    CoppiceDeviceInfo infos[] = {device_info(), device_info(), device_info()};
    infos[0].size = 0;
    infos[1].size += 8;
    infos[2].flags = COPPICE_DEVICE_MAXIMAL_RECONVERGENCE << 1;
    for (uint32_t i = 0; i < COUNT(builds); i++) {
        assert_int_equal(coppice_cmd_build(recorder(), 1, &builds[i]), VK_ERROR_UNKNOWN);
        CoppiceDevice *created = library;
        assert_int_equal(coppice_device_create(&infos[i], &created), VK_ERROR_INITIALIZATION_FAILED);
        assert_null(created);
    }
    assert_int_equal(coppice_cmd_write_properties(recorder(), 1, &good.destination,
                                                  COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS + 1,
                                                  good.destination),
                     VK_ERROR_UNKNOWN);
    device_abandon_commands();
}

TEST(a_null_address_is_refused)
{
    open_library();
    const CoppiceBuild good =
        library_plan_build(library, describe(ALLOW_UPDATE, 1, (Geometry[]){terrain(2)}));
    VkAccelerationStructureBuildGeometryInfoKHR update = *good.info;
    update.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    CoppiceBuild builds[] = {good, good, good};
    builds[0].destination = 0;
    builds[1].info = &update;
    builds[2].ranges = NULL;
    builds[2].max_primitive_counts = &good.ranges->primitiveCount;
    const VkDeviceAddress some = good.destination, none = 0;
    const VkResult results[] = {
        coppice_cmd_build(recorder(), 1, &builds[0]),
        coppice_cmd_build(recorder(), 1, &builds[1]),
        coppice_cmd_build(recorder(), 1, &builds[2]),
        coppice_cmd_copy(recorder(), some, none),
        coppice_cmd_copy(recorder(), none, some),
        coppice_cmd_serialize(recorder(), some, none),
        coppice_cmd_deserialize(recorder(), some, none, 1024),
        coppice_cmd_decode(recorder(), some, none, 1024),
        coppice_cmd_write_properties(recorder(), 1, &some, COPPICE_PROPERTY_CURRENT_SIZE, none),
        coppice_cmd_write_properties(recorder(), 1, &none, COPPICE_PROPERTY_CURRENT_SIZE, some),
    };
    device_abandon_commands();
    for (uint32_t i = 0; i < COUNT(results); i++)
        REQUIRE(results[i] == VK_ERROR_UNKNOWN, "case %u is recorded", i);
}

TEST(one_geometry_too_many_is_refused)
{
    open_library();
    CoppiceBuild build = library_plan_build(library, describe(0, 1, (Geometry[]){terrain(1)}));
    VkAccelerationStructureBuildGeometryInfoKHR info = *build.info;
    info.geometryCount = COPPICE_MAX_GEOMETRIES + 1;
    info.pGeometries = allocate(info.geometryCount, sizeof *info.pGeometries);
    build.ranges = allocate(info.geometryCount, sizeof *build.ranges);
    build.info = &info;
    assert_int_equal(coppice_cmd_build(recorder(), 1, &build), VK_ERROR_UNKNOWN);
    device_abandon_commands();
}
