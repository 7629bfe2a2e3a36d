/* The objects and commands of VK_NV_ray_tracing. */
#include "support/mock.h"
#include "support/nv_scene.h"

#include <string.h>

TEST(the_limits_are_those_of_the_khr_extensions)
{
    push_nv_device((DeviceOptions){.extensions = nv_only().extensions, .ray_pipelines = true});
    VkPhysicalDeviceRayTracingPropertiesNV nv = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PROPERTIES_NV};
    device_get_properties(&nv);
    const VkPhysicalDeviceRayTracingPipelinePropertiesKHR khr = ray_pipeline_properties();
    assert_int_equal(nv.shaderGroupHandleSize, khr.shaderGroupHandleSize);
    assert_int_equal(nv.maxShaderGroupStride, khr.maxShaderGroupStride);
    assert_int_equal(nv.shaderGroupBaseAlignment, khr.shaderGroupBaseAlignment);
    assert_int_equal(nv.maxGeometryCount, device.limits.maxGeometryCount);
    assert_int_equal(nv.maxInstanceCount, device.limits.maxInstanceCount);
    assert_int_equal(nv.maxDescriptorSetAccelerationStructures,
                     device.limits.maxDescriptorSetAccelerationStructures);
    assert_true(nv.maxRecursionDepth >= 31 && nv.maxTriangleCount >= (1u << 29) - 1);
}

TEST(a_program_of_vulkan_1_0)
{
    skip_unless(!validation_is_above(), "the helpers call functions of Vulkan 1.1");
    DeviceOptions options = nv_only();
    options.api_version = VK_API_VERSION_1_0;
    options.extensions = WITH_NV(VK_KHR_GET_MEMORY_REQUIREMENTS_2_EXTENSION_NAME);
    /* push_nv_device looks for the extension on the current instance, so that is of 1.0 too. */
    device_push(&(DeviceOptions){
        .api_version = VK_API_VERSION_1_0, .without_ray_tracing = true, .without_addresses = true});
    push_nv_device(options);
    expect_nv_triangles(nv_trace(nv_tracer(), nv_scene_of(2, 1)), 2, 1);
}

/* Vertex i of the triangle is vertex i + 1 of four, if it has indices. */
static VkGeometryNV triangle_in_cell(uint32_t cell, VkFormat format, const void *vertices, uint32_t stride,
                                     VkIndexType index_type)
{
    static const uint16_t short_indices[] = {1, 2, 3};
    static const uint32_t long_indices[] = {1, 2, 3};
    const VkTransformMatrixNV transform = translation(vec((float)cell, 0, 0));
    VkGeometryNV geometry = nv_triangles(1, 0);
    VkGeometryTrianglesNV *triangles = &geometry.geometry.triangles;
    triangles->vertexData = nv_buffer(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, 4, vertices, 4ull * stride).handle;
    triangles->vertexOffset = 4;
    triangles->vertexStride = stride;
    triangles->vertexFormat = format;
    triangles->transformData = nv_buffer(0, 16, &transform, sizeof transform).handle;
    triangles->transformOffset = 16;
    if (index_type == VK_INDEX_TYPE_NONE_NV) {
        triangles->vertexOffset += stride;
        return geometry;
    }
    const Buffer indices =
        index_type == VK_INDEX_TYPE_UINT16
            ? nv_buffer(VK_BUFFER_USAGE_INDEX_BUFFER_BIT, 6, short_indices, sizeof short_indices)
            : nv_buffer(VK_BUFFER_USAGE_INDEX_BUFFER_BIT, 12, long_indices, sizeof long_indices);
    triangles->vertexCount = 4;
    triangles->indexData = indices.handle;
    triangles->indexOffset = indices.offset;
    triangles->indexCount = 3;
    triangles->indexType = index_type;
    return geometry;
}

TEST(every_vertex_format_and_index_type)
{
    push_nv_device(nv_only());
    static const float floats[4][3] = {{9, 9, 9}, {0, 0, 0.5f}, {1, 0, 0.5f}, {0, 1, 0.5f}};
    static const uint16_t halves[4][3] = {{0}, {0, 0, 0x3800}, {0x3C00, 0, 0x3800}, {0, 0x3C00, 0x3800}};
    static const uint16_t snorms[4][3] = {{0}, {0, 0, 0x4000}, {0x7FFF, 0, 0x4000}, {0, 0x7FFF, 0x4000}};
    const VkGeometryNV geometries[] = {
        triangle_in_cell(0, VK_FORMAT_R32G32B32_SFLOAT, floats, sizeof *floats, VK_INDEX_TYPE_UINT32),
        triangle_in_cell(1, VK_FORMAT_R32G32_SFLOAT, floats, sizeof *floats, VK_INDEX_TYPE_NONE_NV),
        triangle_in_cell(2, VK_FORMAT_R16G16B16_SFLOAT, halves, sizeof *halves, VK_INDEX_TYPE_UINT16),
        triangle_in_cell(3, VK_FORMAT_R16G16_SFLOAT, halves, sizeof *halves, VK_INDEX_TYPE_UINT32),
        triangle_in_cell(4, VK_FORMAT_R16G16B16_SNORM, snorms, sizeof *snorms, VK_INDEX_TYPE_NONE_NV),
        triangle_in_cell(5, VK_FORMAT_R16G16_SNORM, snorms, sizeof *snorms, VK_INDEX_TYPE_UINT16),
    };
    const NvResult *results = nv_trace(nv_tracer(), nv_tlas_of(nv_blas(0, COUNT(geometries), geometries)));
    for (uint32_t i = 0; i < COUNT(geometries); i++) {
        context("geometry %u", i);
        expect_nv_hit(results[i], i % 2 ? 0 : 0.5f, 0, 0, i);
    }
    expect_nv_miss(results[COUNT(geometries)]);
}

/* The any-hit shader ignores primitive 1, unless its geometry is opaque. */
TEST(aabbs_beside_triangles_in_a_pipeline_that_defers_compiling)
{
    push_nv_device(nv_only());
    static const float boxes[3][8] = {{0, 0, 0, 1, 1, 1}, {1, 0, 0, 2, 1, 1}, {2, 0, 0, 3, 1, 1}};
    VkGeometryNV aabbs = nv_triangles(1, 0);
    aabbs.geometryType = VK_GEOMETRY_TYPE_AABBS_NV;
    aabbs.geometry.aabbs = (VkGeometryAABBNV){VK_STRUCTURE_TYPE_GEOMETRY_AABB_NV,
                                              NULL,
                                              nv_buffer(0, 24, boxes, sizeof boxes).handle,
                                              COUNT(boxes),
                                              sizeof *boxes,
                                              24};
    VkAccelerationStructureInstanceNV instances[3] = {nv_instance(nv_blas(0, 1, &aabbs), 0)};
    aabbs.flags = 0;
    instances[1] = nv_instance(nv_blas(0, 1, &aabbs), 3);
    instances[2] = nv_instance(nv_blas(0, 1, (VkGeometryNV[]){nv_triangles(1, 2)}), 6);
    instances[0].instanceShaderBindingTableRecordOffset = NV_PROCEDURAL_RECORD;
    instances[1].instanceShaderBindingTableRecordOffset = NV_PROCEDURAL_RECORD;
    VkAccelerationStructureNV tlas = nv_create(nv_tlas_info(0, 3), 0);
    nv_record_build(nv_tlas_info(0, 3), nv_instances(3, instances), tlas, VK_NULL_HANDLE);

    NvTracer *tracer = nv_tracer_describe((BindingOptions){0});
    tracer->info.flags = VK_PIPELINE_CREATE_DEFER_COMPILE_BIT_NV;
    const NvResult *results = nv_trace(nv_tracer_finish(tracer), tlas);
    for (uint32_t i = 0; i < 6; i++)
        if (i != 4)
            expect_nv_hit(results[i], 0.5f, i % 3, i - i % 3, NV_PROCEDURAL_RECORD);
    expect_nv_miss(results[4]);
    expect_nv_hit(results[6], 2, 0, 6, 0);
}

TEST(updates_in_place_and_into_another)
{
    push_nv_device(nv_only());
    const NvTracer *tracer = nv_tracer();
    const VkFlags flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_NV;
    const VkGeometryNV geometries[] = {nv_triangles(700, 1), nv_triangles(700, 2), nv_triangles(700, 3)};
    VkAccelerationStructureNV first = nv_blas(flags, 1, &geometries[0]);
    VkAccelerationStructureNV second = nv_create(nv_blas_info(flags, 1, &geometries[0]), 0);
    nv_record_build(nv_blas_info(flags, 1, &geometries[1]), (Buffer){0}, second, first);
    expect_nv_triangles(nv_trace(tracer, nv_tlas_of(first)), NV_CELLS, 1);
    expect_nv_triangles(nv_trace(tracer, nv_tlas_of(second)), NV_CELLS, 2);
    nv_record_build(nv_blas_info(flags, 1, &geometries[2]), (Buffer){0}, first, first);

    const VkAccelerationStructureInstanceNV instances[] = {nv_instance(second, 0), nv_instance(first, 5)};
    VkAccelerationStructureNV tlas = nv_create(nv_tlas_info(flags, 1), 0);
    nv_record_build(nv_tlas_info(flags, 1), nv_instances(1, &instances[0]), tlas, VK_NULL_HANDLE);
    nv_record_build(nv_tlas_info(flags, 1), nv_instances(1, &instances[1]), tlas, tlas);
    const NvResult *results = nv_trace(tracer, tlas);
    expect_nv_miss(results[4]);
    expect_nv_hit(results[6], 3, 1, 5, 0);
}

/* Both are bound in one call, and the descriptor is written before the build. */
TEST(a_build_may_be_smaller_than_its_destination_or_empty)
{
    push_nv_device(nv_only());
    const NvTracer *tracer = nv_tracer();
    VkGeometryNV shapes[] = {nv_triangles(5, 1), nv_triangles(1, 1)};
    const VkGeometryNV smaller = shapes[0];
    shapes[0].geometry.triangles.vertexCount = 3000;
    shapes[0].geometry.triangles.vertexData = shapes[1].geometry.triangles.vertexData = VK_NULL_HANDLE;
    VkAccelerationStructureNV blas = nv_unbound(nv_blas_info(0, 2, shapes), 0),
                              tlas = nv_unbound(nv_tlas_info(0, 100), 0);
    const VkBindAccelerationStructureMemoryInfoNV binds[] = {nv_memory_for(blas), nv_memory_for(tlas)};
    CHECK(DEVICE_FUNCTION(vkBindAccelerationStructureMemoryNV)(device.handle, COUNT(binds), binds));
    vkUpdateDescriptorSets(device.handle, 2, nv_writes(tracer, tlas, tlas), 0, NULL);

    nv_record_build(nv_blas_info(0, 1, &smaller), (Buffer){0}, blas, VK_NULL_HANDLE);
    nv_record_build(nv_tlas_info(0, 1),
                    nv_instances(1, (VkAccelerationStructureInstanceNV[]){nv_instance(blas, 0)}), tlas,
                    VK_NULL_HANDLE);
    expect_nv_triangles(nv_trace_bound(tracer), 5, 1);
    nv_record_build(nv_tlas_info(0, 0), (Buffer){0}, tlas, VK_NULL_HANDLE);
    expect_nv_triangles(nv_trace_bound(tracer), 0, 0);
}

TEST(blases_may_be_bound_end_to_end)
{
    skip_unless_layered();
    push_nv_device(nv_only());
    for (uint32_t count = 1; count <= NV_CELLS; count++) {
        const VkGeometryNV geometry = nv_triangles(count, 1);
        const VkMemoryRequirements needs =
            nv_requirements(nv_unbound(nv_blas_info(0, 1, &geometry), 0),
                            VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_OBJECT_NV);
        assert_int_equal(needs.size % needs.alignment, 0);
    }
    submit();
}

static VkAccelerationStructureNV copy_of(VkAccelerationStructureNV source, VkAccelerationStructureInfoNV info,
                                         VkDeviceSize compacted_size)
{
    VkAccelerationStructureNV copy = nv_create(info, compacted_size);
    DEVICE_FUNCTION(vkCmdCopyAccelerationStructureNV)
    (commands(), copy, source,
     compacted_size ? VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_NV
                    : VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_NV);
    accel_struct_barrier(commands());
    return copy;
}

TEST(clones_and_compacted_copies_outlive_their_source)
{
    push_nv_device(nv_only());
    const NvTracer *tracer = nv_tracer();
    const VkFlags flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_NV;
    const VkGeometryNV geometry = nv_triangles(500, 1), other = nv_triangles(500, 2);
    const VkAccelerationStructureInfoNV blas_info = nv_blas_info(flags, 1, &geometry);
    const VkAccelerationStructureNV sources[] = {nv_blas(flags, 1, &geometry),
                                                 nv_create(nv_tlas_info(flags, 1), 0)};
    VkAccelerationStructureNV clone = copy_of(sources[0], blas_info, 0);
    nv_record_build(nv_tlas_info(flags, 1),
                    nv_instances(1, (VkAccelerationStructureInstanceNV[]){nv_instance(clone, 0)}), sources[1],
                    VK_NULL_HANDLE);

    const VkQueryType type = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_NV;
    VkQueryPool pool = query_pool(type, 3);
    vkCmdResetQueryPool(commands(), pool, 0, 3);
    DEVICE_FUNCTION(vkCmdWriteAccelerationStructuresPropertiesNV)(commands(), 2, sources, type, pool, 1);
    submit();
    VkDeviceSize sizes[2];
    CHECK(vkGetQueryPoolResults(device.handle, pool, 1, 2, sizeof sizes, sizes, sizeof *sizes,
                                VK_QUERY_RESULT_64_BIT));
    assert_true(0 < sizes[1] && sizes[1] < sizes[0]);

    VkAccelerationStructureNV blas = copy_of(sources[0], nv_blas_info(flags, 0, NULL), sizes[0]);
    VkAccelerationStructureNV tlas = copy_of(sources[1], nv_tlas_info(flags, 0), sizes[1]);
    assert_in_range(NV_OBJECT_SIZE(blas), sizes[0], NV_OBJECT_SIZE(sources[0]) - 1);
    nv_record_build(nv_blas_info(flags, 1, &other), (Buffer){0}, sources[0], VK_NULL_HANDLE);
    nv_record_build(nv_tlas_info(flags, 0), (Buffer){0}, sources[1], VK_NULL_HANDLE);
    expect_nv_triangles(nv_trace(tracer, tlas), NV_CELLS, 1);
    expect_nv_triangles(nv_trace(tracer, nv_tlas_of(blas)), NV_CELLS, 1);
}

TEST(names_and_private_data)
{
    push_device_with(nv_only().extensions, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES);
    const VkObjectType type = VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_NV;
    const VkPrivateDataSlotCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(device.handle, &info, NULL, &slot));
    OWN(vkDestroyPrivateDataSlot, slot);
    /* The second is likely to have the handle of the first. */
    for (int round = 0; round < 2; round++) {
        begin_scope();
        const uint64_t object = (uint64_t)nv_unbound(nv_tlas_info(0, 1), 0);
        const VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                                    type, object, "a name"};
        CHECK(DEVICE_FUNCTION(vkSetDebugUtilsObjectNameEXT)(device.handle, &name));
        uint64_t before = 1, after = 1;
        vkGetPrivateData(device.handle, type, object, slot, &before);
        CHECK(vkSetPrivateData(device.handle, type, object, slot, 42));
        vkGetPrivateData(device.handle, type, object, slot, &after);
        assert_true(before == 0 && after == 42);
        end_scope();
    }
}

static VkBuffer host_buffer(VkDeviceSize size)
{
    const VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT};
    return buffer_unbound(size, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, 0, &external);
}

/* One triangle at z = 1, in imported memory. */
static VkGeometryNV imported_triangle(void)
{
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    device_get_properties(&limits);
    const size_t page = (size_t)limits.minImportedHostPointerAlignment;
    char *memory = allocate(2, page);
    memory += page - (uintptr_t)memory % page;
    memcpy(memory, (float[]){0, 0, 1, 1, 0, 1, 0, 1, 1}, 9 * sizeof(float));
    const VkImportMemoryHostPointerInfoEXT import = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, memory};
    VkGeometryNV geometry = nv_triangles(1, 9);
    geometry.geometry.triangles.vertexData = host_buffer(page);
    geometry.geometry.triangles.vertexOffset = 0;
    buffer_bind(geometry.geometry.triangles.vertexData, 0, &import);
    return geometry;
}

static void skip_unless_host_memory_is_local(void)
{
    skip_unless(device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                "the test imports into device-local memory");
}

TEST(both_apis_on_one_device_with_imported_vertices)
{
    skip_unless_host_memory_is_local();
    push_nv_device((DeviceOptions){.extensions = WITH_NV(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME),
                                   .ray_pipelines = true});
    expect_nv_triangles(
        nv_trace(nv_tracer(), nv_tlas_of(nv_blas(0, 1, (VkGeometryNV[]){imported_triangle()}))), 1, 1);
    expect_scene(built(scattered_triangles(20), 0));
}

static bool vertex_buffer_has_address(void)
{
    return mock.vertex_buffer_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
}

TEST(only_a_device_with_the_extension_pays_and_the_driver_sees_none_of_it)
{
    skip_unless(!validation_is_beneath(), "validation makes queries of its own");
    push_mock_device(&(MockDriver){0}, (DeviceOptions){.ray_pipelines = true});
    nv_triangles(1, 0);
    assert_false(vertex_buffer_has_address());
    submit();
    assert_null(DEVICE_FUNCTION(vkCmdTraceRaysNV));
    device_pop();

    push_mock_device(&(MockDriver){0}, nv_only());
    expect_nv_triangles(nv_trace(nv_tracer(), nv_scene_of(2, 1)), 2, 1);
    assert_true(vertex_buffer_has_address());
    assert_int_equal(mock.ray_tracing_seen, 0);
}

TEST(an_external_buffer_gets_no_address_that_would_keep_it_from_being_shared)
{
    skip_unless_host_memory_is_local();
    skip_unless(device_has_extension(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME),
                "there is no host memory to import");
    DeviceOptions options = nv_only();
    options.extensions = WITH_NV(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    push_mock_device(&(MockDriver){.shares_no_addresses = true}, options);
    const char *message = save_latest_message();
    const VkGeometryNV geometry = imported_triangle();
    assert_false(vertex_buffer_has_address());
    const VkAccelerationStructureInfoNV info = nv_blas_info(0, 1, &geometry);
    VkAccelerationStructureNV blas = nv_create(info, 0);
    expect_nv_refusal(nv_try_build(info, (Buffer){0}, false, blas, nv_scratch(blas, false)), message,
                      "external");
}

enum {
    /* So many that no translated array fits the layer's stack. */
    MANY = 300
};

static VkResult record_many(VkCommandBuffer command_buffer, VkAccelerationStructureInfoNV info,
                            Buffer scratch, const VkAccelerationStructureNV *blases, VkQueryPool pool)
{
    CHECK(vkBeginCommandBuffer(
        command_buffer, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    DEVICE_FUNCTION(vkCmdBuildAccelerationStructureNV)
    (command_buffer, &info, VK_NULL_HANDLE, 0, VK_FALSE, blases[0], VK_NULL_HANDLE, scratch.handle,
     scratch.offset);
    DEVICE_FUNCTION(vkCmdWriteAccelerationStructuresPropertiesNV)
    (command_buffer, MANY, blases, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_NV, pool, 0);
    return vkEndCommandBuffer(command_buffer);
}

static void nv_objects_and_commands(const InjectedFailures *failures)
{
    VkGeometryNV *geometries = allocate(MANY, sizeof *geometries);
    VkAccelerationStructureNV *blases = allocate(MANY, sizeof(VkAccelerationStructureNV));
    const VkAccelerationStructureInfoNV info =
        nv_blas_info(VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_NV, MANY, geometries);
    for (uint32_t i = 0; i < MANY; i++)
        geometries[i] = i ? geometries[0] : nv_triangles(1, 1);
    const InjectedFailures before = *failures;
    nv_unbound(info, 0);
    assert_true(failures->host >= before.host + 2 && failures->device > before.device);
    nv_unbound(nv_tlas_info(0, 1), 0);
    for (uint32_t i = 0; i < MANY; i++)
        blases[i] = i ? blases[0] : nv_create(info, 0);

    const Buffer scratch = nv_scratch(blases[0], false);
    VkQueryPool pool = query_pool(VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_NV, MANY);
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    CHECK(vkEndCommandBuffer(command_buffer));
    CHECK_ALLOCATING(record_many(command_buffer, info, scratch, blases, pool));

    NvTracer *tracer = nv_tracer_describe((BindingOptions){0});
    VkRayTracingShaderGroupCreateInfoNV *groups = allocate(MANY, sizeof *groups);
    for (uint32_t i = 0; i < MANY; i++)
        groups[i] = tracer->info.pGroups[i % tracer->info.groupCount];
    tracer->info.groupCount = MANY;
    tracer->info.pGroups = groups;
    nv_tracer_finish(tracer);
    submit();
}

TEST(each_allocation_may_fail)
{
    with_allocation_failures(nv_objects_and_commands, (DeviceOptions){.extensions = nv_only().extensions,
                                                                      .without_ray_tracing = true,
                                                                      .without_addresses = true});
}
