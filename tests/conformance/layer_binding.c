/* Every way to bind a TLAS. Addresses in push constants are in layer_state.c. */
#include "support/tlas_array.h"

#include "layer_bindless_comp.h"

static const BindingOptions pushed = {.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR};

static void write_all(Binding bound, const VkAccelerationStructureKHR *handles)
{
    const VkWriteDescriptorSet write = tlas_descriptor_write(bound.set, 0, TLAS_COUNT, handles);
    vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
}

static void run(const TlasArray *scene, Binding bound)
{
    bind_shader(array_shader(), scene, bound);
    dispatch_rays();
}

static VkDescriptorBufferInfo uniform_buffer(void)
{
    VkBuffer buffer = buffer_unbound(64, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, 0, NULL);
    buffer_bind(buffer, 0, NULL);
    return (VkDescriptorBufferInfo){buffer, 0, 64};
}

TEST(writes_of_parts_of_an_array_among_other_writes)
{
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding((BindingOptions){0});
    const VkDescriptorBufferInfo uniform = uniform_buffer();
    const VkWriteDescriptorSet writes[] = {
        tlas_descriptor_write(bound.set, 1, 2, scene->handles),
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, bound.set, 1, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
         NULL, &uniform, NULL},
        tlas_descriptor_write(bound.set, 0, 1, &scene->handles[2]),
    };
    vkUpdateDescriptorSets(device.handle, COUNT(writes), writes, 0, NULL);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 2, 0, 1);
}

TEST(copies)
{
    const TlasArray *scene = build_tlas_array();
    const Binding source = written_binding(scene);
    const Binding bound = written_binding(scene);
    const VkCopyDescriptorSet copy = {
        VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, source.set, 0, 1, bound.set, 0, 0, 2};
    vkUpdateDescriptorSets(device.handle, 0, NULL, 1, &copy);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 1, 2, 2);
}

TEST(more_tlas_descriptors_than_the_pool_declares)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding((BindingOptions){.shortfall = 2});

    write_all(bound, scene->handles);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 0, 1, 2);
}

/* Handles with gaps between them, next to a descriptor of another kind. */
typedef struct TemplateData {
    VkAccelerationStructureKHR accel_structs[2 * TLAS_COUNT];
    VkDescriptorBufferInfo uniform;
} TemplateData;

/* The validation layer ignores the stride of TLAS descriptors. */
static size_t handle_step(void)
{
    return validation_is_above() ? 1 : 2;
}

static const TemplateData *reversed_data(const TlasArray *scene)
{
    TemplateData *data = allocate(1, sizeof *data);
    for (uint32_t i = 0; i < TLAS_COUNT; i++)
        data->accel_structs[i * handle_step()] = scene->handles[TLAS_COUNT - 1 - i];
    data->uniform = uniform_buffer();
    return data;
}

static VkDescriptorUpdateTemplate template_for(Binding bound)
{
    const VkDescriptorUpdateTemplateEntry entries[] = {
        {1, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, offsetof(TemplateData, uniform), 0},
        {0, 0, TLAS_COUNT, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 0,
         handle_step() * sizeof(uint64_t)},
    };
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = COUNT(entries),
        .pDescriptorUpdateEntries = entries,
        .templateType = bound.set ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET
                                  : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .descriptorSetLayout = bound.set_layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE,
        .pipelineLayout = bound.layout,
        .set = 1,
    };
    VkDescriptorUpdateTemplate template;
    CHECK(vkCreateDescriptorUpdateTemplate(device.handle, &info, NULL, &template));
    OWN(vkDestroyDescriptorUpdateTemplate, template);
    return template;
}

TEST(an_update_template)
{
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding((BindingOptions){0});
    vkUpdateDescriptorSetWithTemplate(device.handle, bound.set, template_for(bound), reversed_data(scene));
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 2, 1, 0);
}

TEST(push_descriptors_with_and_without_a_template)
{
    device_push(&(DeviceOptions){.extensions = EXTENSIONS(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)});
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding(pushed);
    const VkWriteDescriptorSet write = tlas_descriptor_write(VK_NULL_HANDLE, 0, TLAS_COUNT, scene->handles);
    DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR)
    (commands(), VK_PIPELINE_BIND_POINT_COMPUTE, bound.layout, 1, 1, &write);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 0, 1, 2);

    DEVICE_FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR)
    (commands(), template_for(bound), bound.layout, 1, reversed_data(scene));
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 2, 1, 0);
}

/* By its name in Vulkan 1.4, with the type of the extension that brought it. */
#define CORE_FUNCTION(name) ((PFN_##name##KHR)vkGetDeviceProcAddr(device.handle, #name))

TEST(push_descriptors_of_vulkan_1_4)
{
    skip_unless(device.properties.apiVersion >= VK_API_VERSION_1_4, "the device lacks Vulkan 1.4");
    /* Large enough for VkPhysicalDeviceVulkan14Features, with all that the device has of it. */
    VkBaseOutStructure *features = allocate(1, 1024);
    features->sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES;
    device_push(&(DeviceOptions){.api_version = VK_API_VERSION_1_4});
    device_get_features(features);
    device_pop();
    device_push(&(DeviceOptions){.api_version = VK_API_VERSION_1_4, .features = features});
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding(pushed);
    const VkWriteDescriptorSet write = tlas_descriptor_write(VK_NULL_HANDLE, 0, TLAS_COUNT, scene->handles);
    const VkPushDescriptorSetInfoKHR info = {VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_INFO_KHR,
                                             NULL,
                                             VK_SHADER_STAGE_COMPUTE_BIT,
                                             bound.layout,
                                             1,
                                             1,
                                             &write};
    CORE_FUNCTION(vkCmdPushDescriptorSet2)(commands(), &info);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 0, 1, 2);

    /* This is overwritten. It is here because validation overlooks the push that follows. */
    CORE_FUNCTION(vkCmdPushDescriptorSet)
    (commands(), VK_PIPELINE_BIND_POINT_COMPUTE, bound.layout, 1, 1, &write);
    const VkPushDescriptorSetWithTemplateInfoKHR with_template = {
        VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO_KHR,
        NULL,
        template_for(bound),
        bound.layout,
        1,
        reversed_data(scene)};
    CORE_FUNCTION(vkCmdPushDescriptorSetWithTemplate2)(commands(), &with_template);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 2, 1, 0);
}

TEST(a_null_descriptor_is_missed)
{
    VkPhysicalDeviceRobustness2FeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, .nullDescriptor = VK_TRUE};
    device_push(&(DeviceOptions){.extensions = EXTENSIONS(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME),
                                 .features = &features});
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding((BindingOptions){0});
    write_all(bound, (VkAccelerationStructureKHR[]){scene->handles[1], VK_NULL_HANDLE, scene->handles[0]});
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 1, NO_TLAS, 0);
}

TEST(a_runtime_array_indexed_non_uniformly)
{
    push_device_with(NULL, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_INDEXING_FEATURES);
    const TlasArray *scene = build_tlas_array();
    bind_shader(SHADER(layer_bindless_comp), scene, written_binding(scene));
    dispatch_rays();
    EXPECT_TLAS_HITS(scene, 0, 1, 2);
}

TEST(update_after_bind)
{
    skip_unless(device.accel_struct_features.descriptorBindingAccelerationStructureUpdateAfterBind,
                "the device cannot update after binding");
    const VkDescriptorSetLayoutBindingFlagsCreateInfo flags = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
        .bindingCount = 2,
        .pBindingFlags = (VkDescriptorBindingFlags[]){VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT, 0},
    };
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding((BindingOptions){
        .flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, .chain = &flags});
    write_all(bound, scene->handles);
    run(scene, bound);
    write_all(bound, (VkAccelerationStructureKHR[]){scene->handles[2], scene->handles[2], scene->handles[0]});
    EXPECT_TLAS_HITS(scene, 2, 2, 0);
}

TEST(mutable_descriptors)
{
    push_device_with(EXTENSIONS(VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME),
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT);
    static const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                             VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                             VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
    static const VkMutableDescriptorTypeListEXT lists[2] = {{COUNT(types), types}};
    static const VkMutableDescriptorTypeCreateInfoEXT chain = {
        VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, NULL, COUNT(lists), lists};
    const TlasArray *scene = build_tlas_array();
    const Binding bound = binding((BindingOptions){.chain = &chain, .is_mutable = true});
    write_all(bound, scene->handles);
    run(scene, bound);
    EXPECT_TLAS_HITS(scene, 0, 1, 2);
}
