#include "nv_scene.h"

#include <math.h>
#include <string.h>

#include "rays_nv_api.h"

/* Each SBT has a stride of its own, and its records' words count up from a number of its own. */
enum {
    SBT_OFFSET = 64,
    MISS_STRIDE = 64,
    HIT_STRIDE = 96,
    CALLABLE_STRIDE = 128,
    FIRST_RAYGEN_WORD = 100,
    FIRST_MISS_WORD = 200,
    FIRST_HIT_WORD = 300,
    FIRST_CALLABLE_WORD = 400,
    /* Every ray is sent so many times, along y and z of the launch. */
    HEIGHT = 2,
    DEPTH = 3,
};

DeviceOptions nv_only(void)
{
    static const char *const extensions[] = {VK_NV_RAY_TRACING_EXTENSION_NAME, NULL};
    return (DeviceOptions){.api_version = VK_API_VERSION_1_1,
                           .extensions = extensions,
                           .without_ray_tracing = true,
                           .without_addresses = true};
}

void push_nv_device(DeviceOptions options)
{
    REQUIRE(!device.layered || device_has_extension(VK_NV_RAY_TRACING_EXTENSION_NAME),
            "VK_NV_ray_tracing is not offered");
    for (const char *const *name = options.extensions; *name; name++)
        skip_unless(device_has_extension(*name), *name);
    device_push(&options);
}

Buffer nv_buffer(VkBufferUsageFlags usage, VkDeviceSize offset, const void *data, VkDeviceSize size)
{
    const Buffer buffer = {buffer_unbound(offset + size, usage, 0, NULL), offset, size, 0};
    buffer_bind(buffer.handle, 0, NULL);
    buffer_write(buffer, data);
    return buffer;
}

/* `memory` may be NULL. */
static Buffer guarded_buffer(const char *purpose, VkDeviceSize offset, VkDeviceSize size,
                             VkDeviceMemory *memory)
{
    VkBuffer buffer =
        buffer_unbound(offset + size + GUARD_SIZE + 3, VK_BUFFER_USAGE_RAY_TRACING_BIT_NV, 0, NULL);
    VkDeviceMemory bound = buffer_bind(buffer, 0, NULL);
    if (memory)
        *memory = bound;
    return buffer_guard(purpose, buffer, offset, size);
}

VkGeometryNV nv_triangles(uint32_t count, float z)
{
    Vec(*corners)[3] = allocate(count, sizeof *corners);
    for (uint32_t i = 0; i < count; i++) {
        corners[i][0] = vec((float)i, 0, z);
        corners[i][1] = vec((float)i + 1, 0, z);
        corners[i][2] = vec((float)i, 1, z);
    }
    const Buffer vertices =
        nv_buffer(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, 20, corners, count * sizeof *corners);
    return (VkGeometryNV){
        .sType = VK_STRUCTURE_TYPE_GEOMETRY_NV,
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_NV,
        .geometry.triangles = {.sType = VK_STRUCTURE_TYPE_GEOMETRY_TRIANGLES_NV,
                               .vertexData = vertices.handle,
                               .vertexOffset = vertices.offset,
                               .vertexCount = 3 * count,
                               .vertexStride = sizeof(Vec),
                               .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .indexType = VK_INDEX_TYPE_NONE_NV},
        .geometry.aabbs.sType = VK_STRUCTURE_TYPE_GEOMETRY_AABB_NV,
        .flags = VK_GEOMETRY_OPAQUE_BIT_NV,
    };
}

VkAccelerationStructureInfoNV nv_blas_info(VkFlags flags, uint32_t count, const VkGeometryNV *geometries)
{
    return (VkAccelerationStructureInfoNV){.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_INFO_NV,
                                           .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_NV,
                                           .flags = flags,
                                           .geometryCount = count,
                                           .pGeometries = geometries};
}

VkAccelerationStructureInfoNV nv_tlas_info(VkFlags flags, uint32_t instance_count)
{
    return (VkAccelerationStructureInfoNV){.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_INFO_NV,
                                           .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_NV,
                                           .flags = flags,
                                           .instanceCount = instance_count};
}

VkAccelerationStructureNV nv_unbound(VkAccelerationStructureInfoNV info, VkDeviceSize compacted_size)
{
    const VkAccelerationStructureCreateInfoNV create_info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_NV, NULL, compacted_size, info};
    VkAccelerationStructureNV created;
    CHECK_ALLOCATING(
        DEVICE_FUNCTION(vkCreateAccelerationStructureNV)(device.handle, &create_info, NULL, &created));
    OWN(DEVICE_FUNCTION(vkDestroyAccelerationStructureNV), created);
    return created;
}

VkMemoryRequirements nv_requirements(VkAccelerationStructureNV accel_struct,
                                     VkAccelerationStructureMemoryRequirementsTypeNV type)
{
    const VkAccelerationStructureMemoryRequirementsInfoNV info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_INFO_NV, NULL, type, accel_struct};
    VkMemoryRequirements2 requirements = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, NULL, {1, 1, 1}};
    DEVICE_FUNCTION(vkGetAccelerationStructureMemoryRequirementsNV)(device.handle, &info, &requirements);
    return requirements.memoryRequirements;
}

VkBindAccelerationStructureMemoryInfoNV nv_memory_for(VkAccelerationStructureNV accel_struct)
{
    const VkMemoryRequirements needs =
        nv_requirements(accel_struct, VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_OBJECT_NV);
    VkBindAccelerationStructureMemoryInfoNV info = {
        .sType = VK_STRUCTURE_TYPE_BIND_ACCELERATION_STRUCTURE_MEMORY_INFO_NV,
        .accelerationStructure = accel_struct,
        .memoryOffset = needs.alignment > GUARD_SIZE ? needs.alignment : GUARD_SIZE,
    };
    guarded_buffer("NV acceleration structure", info.memoryOffset, needs.size, &info.memory);
    return info;
}

VkAccelerationStructureNV nv_create(VkAccelerationStructureInfoNV info, VkDeviceSize compacted_size)
{
    const VkBindAccelerationStructureMemoryInfoNV bind = nv_memory_for(nv_unbound(info, compacted_size));
    CHECK(DEVICE_FUNCTION(vkBindAccelerationStructureMemoryNV)(device.handle, 1, &bind));
    return bind.accelerationStructure;
}

uint64_t nv_handle(VkAccelerationStructureNV accel_struct)
{
    uint64_t handle;
    CHECK(DEVICE_FUNCTION(vkGetAccelerationStructureHandleNV)(device.handle, accel_struct, sizeof handle,
                                                              &handle));
    return handle;
}

VkAccelerationStructureInstanceNV nv_instance(VkAccelerationStructureNV blas, uint32_t cell)
{
    return (VkAccelerationStructureInstanceNV){.transform = translation(vec((float)cell, 0, 0)),
                                               .instanceCustomIndex = cell,
                                               .mask = 0xFF,
                                               .accelerationStructureReference = nv_handle(blas)};
}

Buffer nv_instances(uint32_t count, const VkAccelerationStructureInstanceNV *instances)
{
    return nv_buffer(VK_BUFFER_USAGE_RAY_TRACING_BIT_NV, 48, instances, count * sizeof *instances);
}

Buffer nv_scratch(VkAccelerationStructureNV destination, bool update)
{
    const VkMemoryRequirements needs = nv_requirements(
        destination, update ? VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_UPDATE_SCRATCH_NV
                            : VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_BUILD_SCRATCH_NV);
    REQUIRE(!needs.alignment && !needs.memoryTypeBits, "scratch has an alignment or memory types");
    /* The extension asks for no alignment. */
    return guarded_buffer("NV scratch", GUARD_SIZE + (device.layered ? 4 : 0), needs.size, NULL);
}

void nv_record_build(VkAccelerationStructureInfoNV info, Buffer instances,
                     VkAccelerationStructureNV destination, VkAccelerationStructureNV source)
{
    const bool update = source != VK_NULL_HANDLE;
    const Buffer scratch = nv_scratch(destination, update);
    DEVICE_FUNCTION(vkCmdBuildAccelerationStructureNV)
    (commands(), &info, instances.handle, instances.offset, update, destination, source, scratch.handle,
     scratch.offset);
    accel_struct_barrier(commands());
}

VkAccelerationStructureNV nv_blas(VkFlags flags, uint32_t count, const VkGeometryNV *geometries)
{
    const VkAccelerationStructureInfoNV info = nv_blas_info(flags, count, geometries);
    VkAccelerationStructureNV blas = nv_create(info, 0);
    nv_record_build(info, (Buffer){0}, blas, VK_NULL_HANDLE);
    return blas;
}

VkAccelerationStructureNV nv_tlas_of(VkAccelerationStructureNV blas)
{
    const VkAccelerationStructureInstanceNV instance = nv_instance(blas, 0);
    VkAccelerationStructureNV tlas = nv_create(nv_tlas_info(0, 1), 0);
    nv_record_build(nv_tlas_info(0, 1), nv_instances(1, &instance), tlas, VK_NULL_HANDLE);
    return tlas;
}

static void create_layouts(NvTracer *tracer, BindingOptions options)
{
    const VkDescriptorType type =
        options.is_mutable ? VK_DESCRIPTOR_TYPE_MUTABLE_EXT : VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, type, 2, VK_SHADER_STAGE_RAYGEN_BIT_NV, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_RAYGEN_BIT_NV, NULL}};
    const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 options.chain, options.flags, COUNT(bindings), bindings};
    CHECK_ALLOCATING(vkCreateDescriptorSetLayout(device.handle, &set, NULL, &tracer->set_layout));
    OWN(vkDestroyDescriptorSetLayout, tracer->set_layout);
    const VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &tracer->set_layout};
    CHECK_ALLOCATING(vkCreatePipelineLayout(device.handle, &layout, NULL, &tracer->layout));
    OWN(vkDestroyPipelineLayout, tracer->layout);
    if (!(options.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR))
        tracer->set = allocate_set(
            tracer->set_layout, (VkDescriptorPoolSize[]){{type, 2}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}},
            options);
}

NvTracer *nv_tracer_describe(BindingOptions options)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_NV;
    const uint32_t none = VK_SHADER_UNUSED_NV;
    const VkRayTracingShaderGroupCreateInfoNV groups[] = {
        {type, NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_NV, 0, none, none, none},
        {type, NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_NV, 1, none, none, none},
        {type, NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_NV, 2, none, none, none},
        {type, NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_NV, none, 3, none, none},
        {type, NULL, VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_NV, none, 3, 4, 5},
    };
    const VkPipelineShaderStageCreateInfo stages[NV_STAGES] = {
        stage_of(VK_SHADER_STAGE_RAYGEN_BIT_NV, shader_module(SHADER(nv_api_rgen)), NULL),
        stage_of(VK_SHADER_STAGE_MISS_BIT_NV, shader_module(SHADER(nv_api_rmiss)), NULL),
        stage_of(VK_SHADER_STAGE_CALLABLE_BIT_NV, shader_module(SHADER(nv_api_rcall)), NULL),
        stage_of(VK_SHADER_STAGE_CLOSEST_HIT_BIT_NV, shader_module(SHADER(nv_api_rchit)), NULL),
        stage_of(VK_SHADER_STAGE_ANY_HIT_BIT_NV, shader_module(SHADER(nv_api_rahit)), NULL),
        stage_of(VK_SHADER_STAGE_INTERSECTION_BIT_NV, shader_module(SHADER(nv_api_rint)), NULL),
    };
    NvTracer *tracer = allocate(1, sizeof *tracer);
    create_layouts(tracer, options);
    tracer->info = (VkRayTracingPipelineCreateInfoNV){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV,
        .stageCount = COUNT(stages),
        .pStages = duplicate(stages, sizeof stages),
        .groupCount = COUNT(groups),
        .pGroups = duplicate(groups, sizeof groups),
        .maxRecursionDepth = 1,
        .layout = tracer->layout,
    };
    static const NvResult zeroes[DEPTH][HEIGHT][NV_CELLS];
    tracer->results = nv_buffer(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, 0, zeroes, sizeof zeroes);
    return tracer;
}

static Buffer sbt(VkPipeline pipeline, uint32_t stride, uint32_t first_word, uint32_t count,
                  const uint32_t *groups)
{
    VkPhysicalDeviceRayTracingPropertiesNV limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PROPERTIES_NV};
    device_get_properties(&limits);
    const uint32_t size = limits.shaderGroupHandleSize;
    uint8_t *records = allocate(count, stride), *record = records;
    for (uint32_t i = 0; i < count; i++, record += stride) {
        CHECK(DEVICE_FUNCTION(vkGetRayTracingShaderGroupHandlesNV)(device.handle, pipeline, groups[i], 1,
                                                                   size, record));
        memcpy(record + size, &(uint32_t){first_word + i}, sizeof(uint32_t));
    }
    return nv_buffer(VK_BUFFER_USAGE_RAY_TRACING_BIT_NV, SBT_OFFSET, records, (VkDeviceSize)count * stride);
}

NvTracer *nv_tracer_finish(NvTracer *tracer)
{
    CHECK_ALLOCATING(DEVICE_FUNCTION(vkCreateRayTracingPipelinesNV)(device.handle, VK_NULL_HANDLE, 1,
                                                                    &tracer->info, NULL, &tracer->pipeline));
    VkPipeline pipeline = tracer->pipeline;
    OWN(vkDestroyPipeline, pipeline);
    for (uint32_t i = 0; tracer->info.flags & VK_PIPELINE_CREATE_DEFER_COMPILE_BIT_NV && i < NV_STAGES; i++)
        CHECK(DEVICE_FUNCTION(vkCompileDeferredNV)(device.handle, pipeline, i));
    tracer->raygen = sbt(pipeline, MISS_STRIDE, FIRST_RAYGEN_WORD, 1, (uint32_t[]){0});
    tracer->miss = sbt(pipeline, MISS_STRIDE, FIRST_MISS_WORD, 2, (uint32_t[]){1, 1});
    tracer->callable = sbt(pipeline, CALLABLE_STRIDE, FIRST_CALLABLE_WORD, 2, (uint32_t[]){2, 2});
    tracer->hit = sbt(pipeline, HIT_STRIDE, FIRST_HIT_WORD, NV_PROCEDURAL_RECORD + 1,
                      (uint32_t[]){3, 3, 3, 3, 3, 3, 3, 4});
    return tracer;
}

NvTracer *nv_tracer(void)
{
    return nv_tracer_finish(nv_tracer_describe((BindingOptions){0}));
}

VkWriteDescriptorSet *nv_writes(const NvTracer *tracer, VkAccelerationStructureNV unread,
                                VkAccelerationStructureNV tlas)
{
    const VkAccelerationStructureNV tlases[] = {unread, tlas};
    const VkWriteDescriptorSetAccelerationStructureNV handles = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_NV, NULL, COUNT(tlases),
        duplicate(tlases, sizeof tlases)};
    const VkDescriptorBufferInfo results = {tracer->results.handle, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet writes[] = {
        {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .pNext = duplicate(&handles, sizeof handles),
         .dstSet = tracer->set,
         .descriptorCount = COUNT(tlases),
         .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV},
        {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = tracer->set,
         .dstBinding = 1,
         .descriptorCount = 1,
         .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
         .pBufferInfo = duplicate(&results, sizeof results)},
    };
    return duplicate(writes, sizeof writes);
}

const NvResult *nv_trace_bound(const NvTracer *tracer)
{
    buffer_poison(tracer->results);
    barrier(commands(), VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_NV,
            VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_NV, VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_NV,
            VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_NV);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_RAY_TRACING_NV, tracer->pipeline);
    if (tracer->set)
        vkCmdBindDescriptorSets(commands(), VK_PIPELINE_BIND_POINT_RAY_TRACING_NV, tracer->layout, 0, 1,
                                &tracer->set, 0, NULL);
    DEVICE_FUNCTION(vkCmdTraceRaysNV)
    (commands(), tracer->raygen.handle, SBT_OFFSET, tracer->miss.handle, SBT_OFFSET, MISS_STRIDE,
     tracer->hit.handle, SBT_OFFSET, HIT_STRIDE, tracer->callable.handle, SBT_OFFSET, CALLABLE_STRIDE,
     NV_CELLS, HEIGHT, DEPTH);
    const NvResult *results = buffer_read(tracer->results);
    for (uint32_t i = 0; i < NV_CELLS * HEIGHT * DEPTH; i++) {
        assert_int_equal(results[i].raygen_record, FIRST_RAYGEN_WORD);
        assert_int_equal(results[i].callable_record, FIRST_CALLABLE_WORD + 1);
        assert_memory_equal(&results[i], &results[i % NV_CELLS], sizeof *results);
    }
    return results;
}

const NvResult *nv_trace(const NvTracer *tracer, VkAccelerationStructureNV tlas)
{
    vkUpdateDescriptorSets(device.handle, 2, nv_writes(tracer, tlas, tlas), 0, NULL);
    return nv_trace_bound(tracer);
}

void expect_nv_hit(NvResult result, float z, uint32_t primitive, uint32_t instance, uint32_t record)
{
    REQUIRE(fabsf(result.t - (z + 1)) < 1e-3f, "t is %g, not %g", result.t, z + 1);
    assert_int_equal(result.primitive, primitive);
    assert_int_equal(result.instance, instance);
    assert_int_equal(result.record, FIRST_HIT_WORD + record);
}

void expect_nv_miss(NvResult result)
{
    assert_int_equal(result.record, FIRST_MISS_WORD + 1);
}

void expect_nv_triangles(const NvResult *results, uint32_t count, float z)
{
    for (uint32_t i = 0; i < NV_CELLS; i++)
        if (i < count)
            expect_nv_hit(results[i], z, i, 0, 0);
        else
            expect_nv_miss(results[i]);
}

VkAccelerationStructureNV nv_scene_of(uint32_t count, float z)
{
    return nv_tlas_of(nv_blas(0, 1, (VkGeometryNV[]){nv_triangles(count, z)}));
}

void expect_nv_refusal(VkResult result, const char *message, const char *cause)
{
    assert_int_equal(result, VK_ERROR_UNKNOWN);
    REQUIRE(strstr(message, cause), "\"%s\" does not say \"%s\"", message, cause);
}

VkResult nv_try_build(VkAccelerationStructureInfoNV info, Buffer instances, bool update,
                      VkAccelerationStructureNV destination, Buffer scratch)
{
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    DEVICE_FUNCTION(vkCmdBuildAccelerationStructureNV)
    (command_buffer, &info, instances.handle, instances.offset, update, destination, VK_NULL_HANDLE,
     scratch.handle, scratch.offset);
    return vkEndCommandBuffer(command_buffer);
}
