/* A shader lowered by coppice_lower_spirv, on a device with no layer: each way to bind a TLAS that
 * docs/library.md gives. */
#include <coppice/lower.h>
#include <math.h>
#include <string.h>

#include "support/library.h"
#include "support/mock.h"
#include "support/trace.h"

#include "library_lowering_comp.h"

enum {
    DESCRIPTOR_COUNT = 8,
    MISS = -1
};

static CoppiceDevice *library;
static CoppiceRecorder *recorder;

static void finish_command(VkResult result)
{
    CHECK(result);
    barrier(commands(), VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT);
}

static AccelStruct *built_by_library(Geometry geometry)
{
    AccelStruct *accel_struct = describe(ALLOW_UPDATE, 1, &geometry);
    finish_command(
        coppice_cmd_build(recorder, 1, (CoppiceBuild[]){library_plan_build(library, accel_struct)}));
    return accel_struct;
}

/* A TLAS that the shader's ray hits at that distance. */
static AccelStruct *tlas_at(const AccelStruct *blas, float distance)
{
    const Geometry one = instances(1);
    one.instances[0] = instance_of(blas, translation(vec(0, 0, distance - 1)));
    return built_by_library(one);
}

static Buffer cloned_by_library(const AccelStruct *tlas)
{
    const Buffer clone = buffer_create("clone", tlas->storage.size, 0);
    finish_command(coppice_cmd_copy(recorder, tlas->address, clone.address));
    return clone;
}

static Buffer deserialized_by_library(const AccelStruct *tlas)
{
    const Buffer data = buffer_create("serialized data", 2 * tlas->storage.size, 0);
    const Buffer loaded = buffer_create("deserialized", tlas->storage.size, 0);
    finish_command(coppice_cmd_serialize(recorder, tlas->address, data.address));
    finish_command(coppice_cmd_deserialize(recorder, data.address, loaded.address, loaded.size));
    return loaded;
}

static Buffer updated_elsewhere(AccelStruct *tlas, float distance)
{
    const VkDeviceAddress source = tlas->address;
    tlas->geometries[0].instances[0].transform = translation(vec(0, 0, distance - 1));
    CoppiceBuild update = library_plan_build(library, tlas);
    VkAccelerationStructureBuildGeometryInfoKHR info = *update.info;
    info.mode = VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
    update.info = &info;
    update.source = source;
    finish_command(coppice_cmd_build(recorder, 1, &update));
    return tlas->storage;
}

static Buffer holding_address(VkDeviceAddress address)
{
    uint8_t bytes[COPPICE_TLAS_DESCRIPTOR_SIZE];
    memset(bytes, 0xEE, sizeof bytes);
    memcpy(bytes + COPPICE_TLAS_DESCRIPTOR_ADDRESS_OFFSET, &address, sizeof address);
    return buffer_with_data("descriptor", bytes, sizeof bytes, 0);
}

static struct Objects {
    CoppiceSpirv code;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool pool;
} objects;

static void destroy_objects(void *unused)
{
    (void)unused;
    vkDestroyDescriptorPool(device.handle, objects.pool, NULL);
    vkDestroyPipeline(device.handle, objects.pipeline, NULL);
    vkDestroyPipelineLayout(device.handle, objects.layout, NULL);
    vkDestroyDescriptorSetLayout(device.handle, objects.set_layout, NULL);
    coppice_spirv_free(&objects.code, NULL);
    objects = (struct Objects){0};
}

static void create_lowered_pipeline(void)
{
    defer(destroy_objects, NULL);
    const CoppiceLowerInfo lower = {
        .size = sizeof lower, .code_size = sizeof library_lowering_comp, .code = library_lowering_comp};
    CHECK(coppice_lower_spirv(&lower, &objects.code));

    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, DESCRIPTOR_COUNT, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                 .bindingCount = COUNT(bindings), .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(device.handle, &set, NULL, &objects.set_layout));
    const VkPushConstantRange address = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &objects.set_layout, 1, &address};
    CHECK(vkCreatePipelineLayout(device.handle, &layout, NULL, &objects.layout));
    const VkComputePipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader_module((Shader){objects.code.code, objects.code.code_size}),
                  .pName = "main"},
        .layout = objects.layout};
    CHECK(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &pipeline, NULL, &objects.pipeline));
}

static VkDescriptorSet written_set(const Buffer *descriptors, Buffer distances)
{
    const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, DESCRIPTOR_COUNT + 1};
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 1, &size};
    CHECK(vkCreateDescriptorPool(device.handle, &pool, NULL, &objects.pool));
    VkDescriptorBufferInfo buffers[DESCRIPTOR_COUNT + 1] = {
        [DESCRIPTOR_COUNT] = {distances.handle, distances.offset, distances.size}};
    for (uint32_t i = 0; i < DESCRIPTOR_COUNT; i++)
        buffers[i] = (VkDescriptorBufferInfo){descriptors[i].handle, descriptors[i].offset,
                                              COPPICE_TLAS_DESCRIPTOR_SIZE};

    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = COUNT(buffers),
                                  .descriptorType = size.type, .pBufferInfo = buffers};
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                             objects.pool, 1, &objects.set_layout};
    CHECK(vkAllocateDescriptorSets(device.handle, &set, &write.dstSet));
    vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
    return write.dstSet;
}

/* Through each descriptor, and then through the address. */
static const float *trace_each(const Buffer *descriptors, VkDeviceAddress address)
{
    create_lowered_pipeline();
    const Buffer distances = buffer_create("distances", (DESCRIPTOR_COUNT + 1) * sizeof(float), 0);
    VkDescriptorSet set = written_set(descriptors, distances);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, objects.pipeline);
    vkCmdBindDescriptorSets(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, objects.layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(commands(), objects.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address, &address);
    vkCmdDispatch(commands(), DESCRIPTOR_COUNT + 1, 1, 1);
    return buffer_read(distances);
}

TEST(a_tlas_is_bound_by_its_start_by_a_buffer_with_its_address_or_by_the_address)
{
    device_push(&(DeviceOptions){.without_layer = true});
    skip_unless(device.features.shaderStorageBufferArrayDynamicIndexing,
                "it indexes an array of descriptors");
    library = library_with(library_info());
    recorder = library_recorder(library);
    VkDeviceAddress empty;
    CHECK(coppice_get_empty_structure(library, &empty));
    const AccelStruct *blas = built_by_library(stacked_triangles(1));
    /* The copies must not lead back to their originals, which are then rebuilt with no instance. */
    AccelStruct *original = tlas_at(blas, 3);
    const Buffer clone = cloned_by_library(original), loaded = deserialized_by_library(original);
    CoppiceBuild emptying = library_plan_build(library, describe(0, 1, (Geometry[]){instances(0)}));
    emptying.destination = original->address;
    finish_command(coppice_cmd_build(recorder, 1, &emptying));

    const Buffer descriptors[DESCRIPTOR_COUNT] = {
        tlas_at(blas, 2)->storage,
        clone,
        loaded,
        original->storage,
        updated_elsewhere(tlas_at(blas, 4), 5),
        holding_address(tlas_at(blas, 6)->address),
        holding_address(empty),
        holding_address(0),
    };
    const float expected[] = {2, 3, 3, MISS, 5, 6, MISS, MISS, 7};
    const float *distances = trace_each(descriptors, tlas_at(blas, 7)->address);
    for (uint32_t i = 0; i < COUNT(expected); i++)
        REQUIRE(fabsf(distances[i] - expected[i]) < 1e-5f, "ray %u has %g, not %g", i, distances[i],
                expected[i]);
}
