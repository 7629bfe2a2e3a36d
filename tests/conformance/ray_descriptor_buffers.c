/* Acceleration structures in descriptor buffers, for queries and for traces. */
#include "support/descriptor_scene.h"
#include "support/replay.h"

#define COMPUTE VK_PIPELINE_BIND_POINT_COMPUTE
#define RAYS VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
#define STAGES (RAY_STAGES | VK_SHADER_STAGE_COMPUTE_BIT)

/* The buffer has a set 1 for each TLAS, one with a null TLAS, and set 0. */
enum {
    NULL_SET = TLAS_COUNT,
    LOG_SET,
    SET_COUNT,
    SET_STRIDE = 1024,
};

static VkDescriptorSetLayout set_layout(uint32_t count, const VkDescriptorSetLayoutBinding *bindings,
                                        VkDescriptorSetLayoutCreateFlags flags, const void *chain)
{
    const VkDescriptorSetLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, chain,
        flags | VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, count, bindings};
    VkDescriptorSetLayout layout;
    CHECK(vkCreateDescriptorSetLayout(device.handle, &info, NULL, &layout));
    OWN(vkDestroyDescriptorSetLayout, layout);
    return layout;
}

static void get_descriptor(uint8_t *descriptor, VkDescriptorType type, Buffer buffer)
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    device_get_properties(&sizes);
    const VkDescriptorAddressInfoEXT range = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT,
                                              .address = buffer.address,
                                              .range = buffer.size};
    VkDescriptorGetInfoEXT info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, NULL, type, {.pStorageBuffer = &range}};
    size_t size = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ? sizes.uniformBufferDescriptorSize
                                                            : sizes.storageBufferDescriptorSize;
    if (type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR) {
        info.data.accelerationStructure = buffer.address;
        size = sizes.accelerationStructureDescriptorSize;
    }
    DEVICE_FUNCTION(vkGetDescriptorEXT)(device.handle, &info, size, descriptor);
}

static void put_descriptor(uint8_t *set, VkDescriptorSetLayout layout, uint32_t binding,
                           VkDescriptorType type, Buffer buffer)
{
    VkDeviceSize offset;
    DEVICE_FUNCTION(vkGetDescriptorSetLayoutBindingOffsetEXT)(device.handle, layout, binding, &offset);
    get_descriptor(set + offset, type, buffer);
}

static void set_offset(VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set, VkDeviceSize place)
{
    DEVICE_FUNCTION(vkCmdSetDescriptorBufferOffsetsEXT)
    (commands(), point, layout, set, 1, &(uint32_t){0}, &(VkDeviceSize){place * SET_STRIDE});
}

static void bind_descriptors(const DescriptorScene *scene, const VkDescriptorSetLayout layouts[2],
                             const AccelStruct *const *tlases)
{
    uint8_t sets[SET_COUNT][SET_STRIDE] = {0};
    put_descriptor(sets[LOG_SET], layouts[0], 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, scene->log);
    for (uint32_t i = 0; tlases && i <= NULL_SET; i++) {
        put_descriptor(sets[i], layouts[1], 0, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
                       (Buffer){.address = i == NULL_SET ? 0 : tlases[i]->address});
        put_descriptor(sets[i], layouts[1], 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                       scene->values[i % TLAS_COUNT]);
    }
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
    const VkDescriptorBufferBindingInfoEXT binding = {VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
                                                      NULL, buffer_for(usage, sets, sizeof sets).address,
                                                      usage};
    DEVICE_FUNCTION(vkCmdBindDescriptorBuffersEXT)(commands(), 1, &binding);
}

/* Binds all but set 1, at both bind points. Without `tlases`, that set is to be pushed. */
static VkPipelineLayout bind_all(DescriptorScene *scene, const AccelStruct *const *tlases,
                                 const VkMutableDescriptorTypeCreateInfoEXT *mutable_types)
{
    const VkDescriptorType type =
        mutable_types ? VK_DESCRIPTOR_TYPE_MUTABLE_EXT : VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    const VkDescriptorSetLayoutBinding log = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, STAGES, NULL};
    const VkDescriptorSetLayoutBinding inputs[] = {{0, type, 1, STAGES, NULL},
                                                   {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, STAGES, NULL}};
    const VkDescriptorSetLayout sets[] = {
        set_layout(1, &log, 0, NULL),
        set_layout(COUNT(inputs), inputs,
                   tlases ? 0 : VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, mutable_types)};
    const VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, COUNT(sets), sets, 1,
        &(VkPushConstantRange){STAGES, 0, 4}};
    VkRayTracingPipelineCreateInfoKHR rays = describe_descriptor_pipeline();
    CHECK(vkCreatePipelineLayout(device.handle, &info, NULL, &rays.layout));
    OWN(vkDestroyPipelineLayout, rays.layout);
    rays.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
    VkPipeline pipeline = ray_pipeline(rays);
    scene->sbt = sbt_of(DESCRIPTOR_GROUPS, sbt_records(pipeline, DESCRIPTOR_GROUPS));
    vkCmdBindPipeline(commands(), RAYS, pipeline);
    const VkComputePipelineCreateInfo query = {
        .flags = rays.flags,
        .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, shader_module(descriptor_query_shader()), NULL),
        .layout = rays.layout};
    vkCmdBindPipeline(commands(), COMPUTE, compute_pipeline_from(query));

    bind_descriptors(scene, sets, tlases);
    set_offset(COMPUTE, rays.layout, 0, LOG_SET);
    set_offset(RAYS, rays.layout, 0, LOG_SET);
    vkCmdPushConstants(commands(), rays.layout, STAGES, 0, 4, &(uint32_t){7});
    return rays.layout;
}

/* Each bind point has another set than the other, and keeps it over a build and over the other's work. */
static void visit_each_set(DescriptorScene *scene, VkPipelineLayout layout)
{
    for (uint32_t i = 0; i <= NULL_SET; i++) {
        const uint32_t other = NULL_SET - i;
        set_offset(RAYS, layout, 1, i);
        set_offset(COMPUTE, layout, 1, other);
        record_any_build();
        for (uint32_t repeat = 0; repeat < 2; repeat++) {
            expect_trace(scene, (i + repeat) % TRACE_COMMANDS, i == NULL_SET ? MISSED : i, i % TLAS_COUNT, 7);
            expect_dispatch(scene, other == NULL_SET ? MISSED : other, other % TLAS_COUNT, 7);
        }
    }
    check_descriptor_scene(scene);
}

static VkPhysicalDeviceDescriptorBufferFeaturesEXT buffer_features(void)
{
    VkPhysicalDeviceDescriptorBufferFeaturesEXT has = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT};
    skip_unless(device_has_extension(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME),
                VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME);
    device_get_features(&has);
    return has;
}

static DescriptorScene *scene_with(const char *extension, void *features)
{
    skip_on_native_lavapipe("its offsets for compute replace those for rays");
    VkPhysicalDeviceDescriptorBufferFeaturesEXT buffers = buffer_features();
    buffers.pNext = features;
    return descriptor_scene(EXTENSIONS(VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME, extension),
                            duplicate(&buffers, sizeof buffers));
}

TEST(each_bind_point_has_its_own_offsets_and_a_null_tlas_is_missed)
{
    DescriptorScene *scene = scene_with(NULL, NULL);
    visit_each_set(scene, bind_all(scene, scene->tlases->tlases, NULL));
}

TEST(a_mutable_descriptor_holds_a_tlas)
{
    VkPhysicalDeviceMutableDescriptorTypeFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MUTABLE_DESCRIPTOR_TYPE_FEATURES_EXT, NULL, VK_TRUE};
    DescriptorScene *scene = scene_with(VK_EXT_MUTABLE_DESCRIPTOR_TYPE_EXTENSION_NAME, &features);
    const VkDescriptorType types[] = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
    const VkMutableDescriptorTypeListEXT lists[2] = {{COUNT(types), types}};
    const VkMutableDescriptorTypeCreateInfoEXT info = {
        VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT, NULL, COUNT(lists), lists};
    visit_each_set(scene, bind_all(scene, scene->tlases->tlases, &info));
}

static void push_set(const DescriptorScene *scene, VkPipelineBindPoint point, VkPipelineLayout layout,
                     uint32_t index)
{
    const VkWriteDescriptorSet writes[] = {
        tlas_descriptor_write(VK_NULL_HANDLE, 0, 1, &scene->tlases->handles[index]),
        buffer_descriptor_write(VK_NULL_HANDLE, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, scene->values[index])};
    DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR)(commands(), point, layout, 1, COUNT(writes), writes);
}

TEST(a_tlas_is_pushed_beside_a_descriptor_buffer)
{
    skip_unless(!validation_is_beneath(), "validation takes a push to unbind the descriptor buffers");
    skip_unless(buffer_features().descriptorBufferPushDescriptors, "descriptorBufferPushDescriptors");
    VkPhysicalDeviceDescriptorBufferPropertiesEXT properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    device_get_properties(&properties);
    skip_unless(properties.bufferlessPushDescriptors, "bufferlessPushDescriptors");
    DescriptorScene *scene = scene_with(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME, NULL);
    VkPipelineLayout layout = bind_all(scene, NULL, NULL);
    for (uint32_t i = 0; i < TLAS_COUNT; i++) {
        const uint32_t other = (i + 1) % TLAS_COUNT;
        push_set(scene, RAYS, layout, i);
        push_set(scene, COMPUTE, layout, other);
        record_any_build();
        expect_trace(scene, i % TRACE_COMMANDS, i, i, 7);
        expect_dispatch(scene, other, other, 7);
    }
    check_descriptor_scene(scene);
}

/* Had a copy kept its source's address, its descriptor would lead to the poison. */
TEST(a_descriptor_of_a_copy_leads_to_the_copy)
{
    DescriptorScene *scene = scene_with(NULL, NULL);
    const AccelStruct *const *tlases = scene->tlases->tlases;
    const AccelStruct *updatable = built(tlases[2]->geometries[0], ALLOW_UPDATE);
    const AccelStruct *copies[TLAS_COUNT] = {
        cloned(tlases[0]), deserialized(serialized(tlases[1]), tlases[1]), updated_copy(updatable)};
    submit();
    buffer_poison(tlases[0]->storage);
    buffer_poison(tlases[1]->storage);
    buffer_poison(updatable->storage);
    visit_each_set(scene, bind_all(scene, copies, NULL));
}

static void get_tlas_descriptor(uint8_t *descriptor, VkDeviceAddress tlas)
{
    get_descriptor(descriptor, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, (Buffer){.address = tlas});
}

/* The layer's part needs nothing of the driver, so it is tested even where that lacks the feature. */
TEST(a_replayed_tlas_has_the_captured_descriptor)
{
    skip_unless(buffer_features().descriptorBufferCaptureReplay || (device.layered && !validation_is_above()),
                "descriptorBufferCaptureReplay");
    DescriptorScene *scene = scene_with(NULL, NULL);
    const AccelStruct *tlases[TLAS_COUNT];
    for (uint32_t i = 0; i < TLAS_COUNT; i++)
        tlases[i] = replayed_tlas(scene->tlases->tlases[i],
                                  VK_ACCELERATION_STRUCTURE_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT,
                                  get_tlas_descriptor);
    visit_each_set(scene, bind_all(scene, tlases, NULL));
}
