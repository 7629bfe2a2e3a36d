/* The descriptor type of VK_NV_ray_tracing. */
#include "layer/core/newer_vulkan.h"
#include "support/nv_scene.h"

#define NV_TYPE VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_NV

typedef struct TemplateData {
    VkAccelerationStructureNV tlases[2];
    VkDescriptorBufferInfo results;
} TemplateData;

static void write_by_template(const NvTracer *tracer, VkAccelerationStructureNV unread,
                              VkAccelerationStructureNV tlas)
{
    const VkDescriptorUpdateTemplateEntry entries[] = {
        {0, 0, 2, NV_TYPE, offsetof(TemplateData, tlases), sizeof(VkAccelerationStructureNV)},
        {1, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, offsetof(TemplateData, results), 0}};
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = COUNT(entries),
        .pDescriptorUpdateEntries = entries,
        .templateType = tracer->set ? VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET
                                    : VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .descriptorSetLayout = tracer->set_layout,
        .pipelineBindPoint = VK_PIPELINE_BIND_POINT_RAY_TRACING_NV,
        .pipelineLayout = tracer->layout,
    };
    VkDescriptorUpdateTemplate template;
    CHECK(vkCreateDescriptorUpdateTemplate(device.handle, &info, NULL, &template));
    OWN(vkDestroyDescriptorUpdateTemplate, template);
    const TemplateData data = {{unread, tlas}, {tracer->results.handle, 0, VK_WHOLE_SIZE}};
    if (tracer->set)
        vkUpdateDescriptorSetWithTemplate(device.handle, tracer->set, template, &data);
    else
        DEVICE_FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR)
    (commands(), template, tracer->layout, 0, &data);
}

static void expect_writes_and_templates(BindingOptions options)
{
    const NvTracer *tracer = nv_tracer_finish(nv_tracer_describe(options));
    VkAccelerationStructureNV near = nv_scene_of(2, 1), far = nv_scene_of(3, 2);
    const VkWriteDescriptorSet *writes = nv_writes(tracer, near, far);
    if (tracer->set)
        vkUpdateDescriptorSets(device.handle, 2, writes, 0, NULL);
    else
        DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR)
    (commands(), VK_PIPELINE_BIND_POINT_RAY_TRACING_NV, tracer->layout, 0, 2, writes);
    expect_nv_triangles(nv_trace_bound(tracer), 3, 2);
    if (options.is_mutable) /* which no template may write */
        return;
    write_by_template(tracer, far, near);
    expect_nv_triangles(nv_trace_bound(tracer), 2, 1);
}

TEST(descriptors_in_a_set)
{
    push_nv_device(nv_only());
    expect_writes_and_templates((BindingOptions){0});
}

TEST(pushed_descriptors)
{
    DeviceOptions options = nv_only();
    options.extensions = WITH_NV(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME);
    push_nv_device(options);
    expect_writes_and_templates(
        (BindingOptions){.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR});
}

TEST(mutable_descriptors)
{
    skip_unless_layered();
    DeviceOptions options = nv_only();
    options.extensions = WITH_NV(VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME);
    device_push_with(options, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT);
    const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NV_TYPE};
    const VkMutableDescriptorTypeListEXT lists[2] = {{COUNT(types), types}};
    const VkMutableDescriptorTypeCreateInfoEXT chain = {
        VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, NULL, COUNT(lists), lists};
    expect_writes_and_templates((BindingOptions){.chain = &chain, .is_mutable = true});
}

/* ray_descriptor_buffers and ray_descriptor_heaps trace through the KHR type's descriptors. */
static void expect_same_descriptors(void (*get)(VkDescriptorType type, uint64_t handle, uint8_t *descriptor))
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation objects to an NV handle as a KHR address");
    uint8_t nv[256] = {0}, other[256] = {0}, khr[256] = {0};
    const uint64_t handle = nv_handle(nv_scene_of(1, 1));
    get(NV_TYPE, handle, nv);
    get(NV_TYPE, nv_handle(nv_scene_of(1, 2)), other);
    get(VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, handle, khr);
    submit();
    assert_memory_equal(nv, khr, sizeof nv);
    assert_memory_not_equal(nv, other, sizeof nv);
}

static void get_for_buffer(VkDescriptorType type, uint64_t handle, uint8_t *descriptor)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    device_get_properties(&sizes);
    const VkDescriptorGetInfoEXT info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, NULL, type, {.accelerationStructure = handle}};
    DEVICE_FUNCTION(vkGetDescriptorEXT)
    (device.handle, &info, sizes.accelerationStructureDescriptorSize, descriptor);
}

TEST(a_descriptor_in_a_buffer_is_the_same_as_the_khr_one)
{
    push_device_with(WITH_NV(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME),
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT);
    expect_same_descriptors(get_for_buffer);
    VkAccelerationStructureNV tlas = nv_create(nv_tlas_info(0, 1), 0);
    const VkAccelerationStructureCaptureDescriptorDataInfoEXT info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CAPTURE_DESCRIPTOR_DATA_INFO_EXT, NULL, VK_NULL_HANDLE,
        tlas};
    uint64_t captured = 0;
    CHECK(DEVICE_FUNCTION(vkGetAccelerationStructureOpaqueCaptureDescriptorDataEXT)(device.handle, &info,
                                                                                    &captured));
    assert_int_equal(captured, nv_handle(tlas));
}

static void get_for_heap(VkDescriptorType type, uint64_t handle, uint8_t *descriptor)
{
    const PFN_vkGetPhysicalDeviceDescriptorSizeEXT get_size =
        (PFN_vkGetPhysicalDeviceDescriptorSizeEXT)vkGetInstanceProcAddr(
            device.instance, "vkGetPhysicalDeviceDescriptorSizeEXT");
    const VkResourceDescriptorInfoEXT info = {VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT,
                                              NULL,
                                              type,
                                              {.pAddressRange = &(VkDeviceAddressRangeEXT){handle, 0}}};
    VkHostAddressRangeEXT range = {.size = (size_t)get_size(device.physical, type)};
    range.address = descriptor;
    assert_int_equal(range.size, get_size(device.physical, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER));
    CHECK(DEVICE_FUNCTION(vkWriteResourceDescriptorsEXT)(device.handle, 1, &info, &range));
}

TEST(a_descriptor_in_a_heap_is_the_same_as_the_khr_one)
{
    push_device_with(WITH_NV(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME),
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT);
    expect_same_descriptors(get_for_heap);
}
