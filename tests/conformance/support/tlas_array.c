#include "tlas_array.h"

#include "layer_array_comp.h"

#include <string.h>

static const VkPushConstantRange push_range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_SIZE};

typedef struct Owned {
    PFN_vkDestroyBuffer destroy; /* All such functions are alike. */
    VkBuffer object;
} Owned;

static void release_owned(void *record)
{
    const Owned *owned = record;
    owned->destroy(device.handle, owned->object, NULL);
}

void own(PFN_vkVoidFunction destroy, uint64_t object)
{
    Owned *owned = allocate(1, sizeof *owned);
    *owned = (Owned){(PFN_vkDestroyBuffer)destroy, (VkBuffer)object};
    defer(release_owned, owned);
}

void device_push_with(DeviceOptions options, VkStructureType features)
{
    for (const char *const *name = options.extensions; name && *name; name++)
        skip_unless(device_has_extension(*name), *name);
    /* Large enough for any feature struct. */
    VkBaseOutStructure *all = allocate(1, 1024);
    all->sType = features;
    device_get_features(all);
    skip_unless(*(VkBool32 *)(all + 1), "the device lacks the feature");
    options.features = all;
    device_push(&options);
}

void push_device_with(const char *const *extensions, VkStructureType features)
{
    device_push_with((DeviceOptions){.extensions = extensions}, features);
}

void push_device_with_position_fetch(DeviceOptions options)
{
    skip_unless(!validation_is_above() || validation_knows(249),
                "this validation layer predates position fetch");
    REQUIRE(!device.layered || device_has_extension(VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME),
            "position fetch is not offered");
    options.extensions = EXTENSIONS(VK_KHR_RAY_TRACING_POSITION_FETCH_EXTENSION_NAME);
    device_push_with(options, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_POSITION_FETCH_FEATURES_KHR);
}

void push_device_with_conditions(DeviceOptions options)
{
    options.extensions = EXTENSIONS(VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
    device_push_with(options, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT);
}

void begin_false_condition(VkCommandBuffer command_buffer)
{
    const VkConditionalRenderingBeginInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT,
        .buffer = buffer_unbound(
            4, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT | VK_BUFFER_USAGE_TRANSFER_DST_BIT, 0, NULL),
    };
    buffer_bind(info.buffer, 0, NULL);
    vkCmdFillBuffer(transfers(), info.buffer, 0, 4, 0);
    DEVICE_FUNCTION(vkCmdBeginConditionalRenderingEXT)(command_buffer, &info);
}

VkDeferredOperationKHR deferred_operation(void)
{
    VkDeferredOperationKHR operation;
    CHECK(DEVICE_FUNCTION(vkCreateDeferredOperationKHR)(device.handle, NULL, &operation));
    OWN(DEVICE_FUNCTION(vkDestroyDeferredOperationKHR), operation);
    return operation;
}

void with_allocation_failures(void (*body)(const InjectedFailures *failures), DeviceOptions options)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation makes calls of its own, and hides their errors");
    const Usage before = usage_now();
    const InjectedFailures *failures = start_failing_allocations();
    VkPhysicalDevicePrivateDataFeatures features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES,
                                                    NULL, VK_TRUE};
    options.features = &features;
    options.count_allocations = true;
    device_push(&options);
    const InjectedFailures at_creation = *failures;
    assert_true(at_creation.device > 0);
    body(failures);
    assert_true(failures->host > at_creation.host);
    device_pop();
    expect_usage(before, 0);
    print_message("failed %u host and %u device allocations\n", failures->host, failures->device);
}

/* TLAS i has a stack of i + 1 triangles, so a ray from above hits its triangle i. */
TlasArray *build_tlas_array(void)
{
    TlasArray *scene = allocate(1, sizeof *scene);
    Ray rays[TLAS_COUNT];
    for (uint32_t i = 0; i < TLAS_COUNT; i++) {
        scene->tlases[i] = tlas_of(built(stacked_triangles(i + 1), 0));
        scene->handles[i] = scene->tlases[i]->handle;
        rays[i] = ray(vec(0, 0, 10), vec(0, 0, -1));
    }
    scene->trace = trace_prepare(TLAS_COUNT, rays);
    return scene;
}

void expect_tlas_hits(const TlasArray *scene, const int wanted[TLAS_COUNT])
{
    const Result *results = trace_collect(&scene->trace);
    for (uint32_t i = 0; i < TLAS_COUNT; i++) {
        const Hit hit = results[i].committed;
        const int found = hit.kind == HIT_TRIANGLE ? (int)hit.primitive : NO_TLAS;
        REQUIRE(found == wanted[i], "ray %u hit TLAS %d, not %d", i, found, wanted[i]);
    }
}

VkDescriptorSet allocate_set(VkDescriptorSetLayout layout, const VkDescriptorPoolSize sizes[2],
                             BindingOptions options)
{
    const bool after_bind = options.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .pNext = options.is_mutable ? options.chain : NULL,
        .flags = after_bind ? VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT : 0,
        .maxSets = 1,
        .poolSizeCount = 2,
        .pPoolSizes = sizes,
    };
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &layout};
    CHECK_ALLOCATING(vkCreateDescriptorPool(device.handle, &pool, NULL, &info.descriptorPool));
    OWN(vkDestroyDescriptorPool, info.descriptorPool);
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(device.handle, &info, &set));
    return set;
}

Binding binding(BindingOptions options)
{
    const VkDescriptorType type =
        options.is_mutable ? VK_DESCRIPTOR_TYPE_MUTABLE_EXT : VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    const VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .pNext = options.chain,
        .flags = options.flags,
        .bindingCount = 2,
        .pBindings = (VkDescriptorSetLayoutBinding[]){{0, type, TLAS_COUNT, VK_SHADER_STAGE_ALL, NULL},
                                                      {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                                       VK_SHADER_STAGE_ALL, NULL}},
    };
    VkDescriptorSetLayoutSupport support = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT};
    vkGetDescriptorSetLayoutSupport(device.handle, &set_info, &support);
    skip_unless(support.supported, "the device does not support this layout");

    Binding bound = {0};
    CHECK_ALLOCATING(vkCreateDescriptorSetLayout(device.handle, &set_info, NULL, &bound.set_layout));
    OWN(vkDestroyDescriptorSetLayout, bound.set_layout);
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 2,
        .pSetLayouts = (VkDescriptorSetLayout[]){trace_set_layout(0), bound.set_layout},
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push_range,
    };
    CHECK(vkCreatePipelineLayout(device.handle, &info, NULL, &bound.layout));
    OWN(vkDestroyPipelineLayout, bound.layout);
    const VkDescriptorPoolSize sizes[] = {{type, TLAS_COUNT - options.shortfall},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}};
    if (!(options.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR))
        bound.set = allocate_set(bound.set_layout, sizes, options);
    return bound;
}

VkWriteDescriptorSet tlas_descriptor_write(VkDescriptorSet set, uint32_t first, uint32_t count,
                                           const VkAccelerationStructureKHR *accel_structs)
{
    const VkWriteDescriptorSetAccelerationStructureKHR handles = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, NULL, count, accel_structs};
    return (VkWriteDescriptorSet){
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .pNext = duplicate(&handles, sizeof handles),
        .dstSet = set,
        .dstArrayElement = first,
        .descriptorCount = count,
        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
    };
}

Binding written_binding(const TlasArray *scene)
{
    const Binding bound = binding((BindingOptions){0});
    const VkWriteDescriptorSet write = tlas_descriptor_write(bound.set, 0, TLAS_COUNT, scene->handles);
    vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
    return bound;
}

void bind_sets(VkPipelineBindPoint point, const TlasArray *scene, Binding bound)
{
    const VkDescriptorSet sets[] = {scene->trace.set, bound.set};
    vkCmdBindDescriptorSets(commands(), point, bound.layout, 0, bound.set ? 2 : 1, sets, 0, NULL);
}

Shader array_shader(void)
{
    return SHADER(layer_array_comp);
}

VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, VkShaderModule module,
                                         const void *chain)
{
    return (VkPipelineShaderStageCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, chain, 0, stage, module, "main", NULL};
}

VkPipeline pipeline_of(VkPipelineShaderStageCreateInfo stage, VkPipelineLayout layout, VkPipelineCache cache)
{
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout};
    VkPipeline pipeline;
    CHECK_ALLOCATING(vkCreateComputePipelines(device.handle, cache, 1, &info, NULL, &pipeline));
    OWN(vkDestroyPipeline, pipeline);
    return pipeline;
}

void bind_shader(Shader shader, const TlasArray *scene, Binding bound)
{
    const VkPipelineShaderStageCreateInfo stage =
        stage_of(VK_SHADER_STAGE_COMPUTE_BIT, shader_module(shader), NULL);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE,
                      pipeline_of(stage, bound.layout, VK_NULL_HANDLE));
    bind_sets(VK_PIPELINE_BIND_POINT_COMPUTE, scene, bound);
}

void dispatch_rays(void)
{
    vkCmdDispatch(commands(), TLAS_COUNT, 1, 1);
}

void push_device_with_shader_objects(void)
{
    push_device_with(EXTENSIONS(VK_EXT_SHADER_OBJECT_EXTENSION_NAME),
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT);
}

VkShaderCreateInfoEXT shader_object_info(Shader shader, Binding bound)
{
    const VkDescriptorSetLayout layouts[] = {trace_set_layout(0), bound.set_layout};
    return (VkShaderCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
        .stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
        .codeSize = shader.size,
        .pCode = shader.code,
        .pName = "main",
        .setLayoutCount = COUNT(layouts),
        .pSetLayouts = duplicate(layouts, sizeof layouts),
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &push_range,
    };
}

void bind_shader_object(const VkShaderCreateInfoEXT *info, VkShaderEXT *shader)
{
    CHECK(DEVICE_FUNCTION(vkCreateShadersEXT)(device.handle, 1, info, NULL, shader));
    OWN(DEVICE_FUNCTION(vkDestroyShaderEXT), *shader);
    DEVICE_FUNCTION(vkCmdBindShadersEXT)(commands(), 1, &info->stage, shader);
}

void use_binary_of(VkShaderEXT shader, VkShaderCreateInfoEXT *info)
{
    CHECK(DEVICE_FUNCTION(vkGetShaderBinaryDataEXT)(device.handle, shader, &info->codeSize, NULL));
    void *binary = allocate(1, info->codeSize);
    CHECK(DEVICE_FUNCTION(vkGetShaderBinaryDataEXT)(device.handle, shader, &info->codeSize, binary));
    info->codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
    info->pCode = binary;
}

void expect_computed(const TlasArray *scene, Binding bound, VkPipeline pipeline)
{
    buffer_poison(scene->trace.reports);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    bind_sets(VK_PIPELINE_BIND_POINT_COMPUTE, scene, bound);
    dispatch_rays();
    EXPECT_TLAS_HITS(scene, 0, 1, 2);
}
