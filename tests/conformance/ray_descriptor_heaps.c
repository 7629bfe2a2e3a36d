/* Acceleration structures in descriptor heaps, and each mapping, for queries and for traces. */
#include "support/descriptor_scene.h"
#include "support/replay.h"

#include <string.h>

#include "rays_heap_access.h"

#define SOURCE(name) VK_DESCRIPTOR_MAPPING_SOURCE_##name##_EXT

typedef VkDescriptorSetAndBindingMappingEXT Mapping;
typedef VkShaderDescriptorSetAndBindingMappingInfoEXT MappingInfo;

/* Of the resource heap. The last TLAS is null, and the last slot holds a value itself. */
enum {
    LOG_SLOT,
    FIRST_TLAS_SLOT,
    NULL_SLOT = FIRST_TLAS_SLOT + TLAS_COUNT,
    FIRST_VALUE_SLOT,
    DATA_SLOT = FIRST_VALUE_SLOT + TLAS_COUNT,
    SLOT_COUNT,
    SLOT_SIZE = 256,
    VALUE_IN_HEAP = 5,
};

/* Bits of VkSpirvResourceTypeFlagsEXT. */
enum {
    UNIFORM_BUFFER = 0x20,
    READ_ONLY_BUFFER = 0x40,
    READ_WRITE_BUFFER = 0x80,
    TLAS = 0x100,
};

/* What a mapping may read in push data, behind its `indirect`, and in a shader record. */
typedef struct Choice {
    uint32_t constant, tlas_index, value_index, heap_offset;
    uint32_t value, padding;
    VkDeviceAddress tlas, value_address, indirect;
} Choice;

#define AT(member) offsetof(Choice, member)

static Choice choose(const DescriptorScene *scene, uint32_t tlas, uint32_t value)
{
    return (Choice){7,
                    tlas,
                    value,
                    DATA_SLOT * SLOT_SIZE - SLOT_SIZE,
                    value,
                    0,
                    tlas < TLAS_COUNT ? scene->tlases->tlases[tlas]->address : 0,
                    scene->values[value].address,
                    0};
}

static void push_data(const void *data, uint32_t offset, size_t size)
{
    const VkPushDataInfoEXT info = {
        VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, NULL, offset, {(const char *)data + offset, size}};
    DEVICE_FUNCTION(vkCmdPushDataEXT)(commands(), &info);
}

/* In two parts, which must both be put back. */
static void push_choices(Choice pushed, Choice indirect)
{
    pushed.indirect = buffer_for(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, &indirect, sizeof indirect).address;
    push_data(&pushed, AT(value), sizeof pushed - AT(value));
    push_data(&pushed, 0, AT(value));
}

static void write_descriptor(uint8_t *slot, VkDescriptorType type, VkDeviceAddress address, VkDeviceSize size)
{
    const VkDeviceAddressRangeEXT range = {address, size};
    const VkResourceDescriptorInfoEXT info = {VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT,
                                              NULL,
                                              type,
                                              {.pAddressRange = address ? &range : NULL}};
    CHECK(DEVICE_FUNCTION(vkWriteResourceDescriptorsEXT)(device.handle, 1, &info,
                                                         &(VkHostAddressRangeEXT){slot, SLOT_SIZE}));
}

static VkBindHeapInfoEXT bound_heap;

static void bind_heap(const DescriptorScene *scene)
{
    VkPhysicalDeviceDescriptorHeapPropertiesEXT limits = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT};
    device_get_properties(&limits);
    const VkDeviceSize used = (VkDeviceSize)SLOT_COUNT * SLOT_SIZE,
                       size = used + limits.minResourceHeapReservedRange;
    uint8_t(*slots)[SLOT_SIZE] = allocate(1, size);
    write_descriptor(slots[LOG_SLOT], VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, scene->log.address, scene->log.size);
    for (uint32_t i = 0; i <= TLAS_COUNT; i++)
        write_descriptor(slots[FIRST_TLAS_SLOT + i], VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
                         choose(scene, i, 0).tlas, 0);
    for (uint32_t i = 0; i < TLAS_COUNT; i++)
        write_descriptor(slots[FIRST_VALUE_SLOT + i], VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                         scene->values[i].address, scene->values[i].size);
    slots[DATA_SLOT][0] = VALUE_IN_HEAP;
    bound_heap =
        (VkBindHeapInfoEXT){VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT,
                            NULL,
                            {buffer_for(VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT, slots, size).address, size},
                            used,
                            size - used};
    DEVICE_FUNCTION(vkCmdBindResourceHeapEXT)(commands(), &bound_heap);
}

static DescriptorScene *heap_scene(const char *extension, void *features)
{
    VkPhysicalDeviceMaintenance5FeaturesKHR maintenance5 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR, features, VK_TRUE};
    VkPhysicalDeviceDescriptorHeapFeaturesEXT heaps = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_FEATURES_EXT};
    skip_unless(device_has_extension(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME),
                VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME);
    device_get_features(&heaps);
    heaps.pNext = duplicate(&maintenance5, sizeof maintenance5);
    DescriptorScene *scene = descriptor_scene(
        EXTENSIONS(VK_EXT_DESCRIPTOR_HEAP_EXTENSION_NAME, VK_KHR_MAINTENANCE_5_EXTENSION_NAME, extension),
        duplicate(&heaps, sizeof heaps));
    bind_heap(scene);
    return scene;
}

/* For the TLAS at binding 0 of set 1, or the value at binding 1. */
static Mapping mapping(uint32_t binding, VkDescriptorMappingSourceEXT source)
{
    Mapping made = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
                    NULL,
                    1,
                    binding,
                    1,
                    binding ? UNIFORM_BUFFER : TLAS,
                    .source = source};
    VkDescriptorMappingSourceDataEXT *data = &made.sourceData;
    const uint32_t first = (binding ? FIRST_VALUE_SLOT : FIRST_TLAS_SLOT) * SLOT_SIZE;
    const uint32_t index = binding ? AT(value_index) : AT(tlas_index),
                   address = binding ? AT(value_address) : AT(tlas);
    if (source == SOURCE(HEAP_WITH_CONSTANT_OFFSET))
        data->constantOffset.heapOffset = first + SLOT_SIZE;
    else if (source == SOURCE(HEAP_WITH_PUSH_INDEX))
        data->pushIndex = (VkDescriptorMappingSourcePushIndexEXT){first, index, .heapIndexStride = SLOT_SIZE};
    else if (source == SOURCE(HEAP_WITH_INDIRECT_INDEX))
        data->indirectIndex = (VkDescriptorMappingSourceIndirectIndexEXT){first, AT(indirect), index,
                                                                          .heapIndexStride = SLOT_SIZE};
    else if (source == SOURCE(HEAP_WITH_INDIRECT_INDEX_ARRAY))
        data->indirectIndexArray = (VkDescriptorMappingSourceIndirectIndexArrayEXT){
            first, AT(indirect), AT(tlas_index), .heapIndexStride = SLOT_SIZE};
    else if (source == SOURCE(HEAP_WITH_SHADER_RECORD_INDEX))
        data->shaderRecordIndex =
            (VkDescriptorMappingSourceShaderRecordIndexEXT){first, index, .heapIndexStride = SLOT_SIZE};
    else if (source == SOURCE(RESOURCE_HEAP_DATA))
        data->heapData = (VkDescriptorMappingSourceHeapDataEXT){SLOT_SIZE, AT(heap_offset)};
    else if (source == SOURCE(INDIRECT_ADDRESS))
        data->indirectAddress = (VkDescriptorMappingSourceIndirectAddressEXT){AT(indirect), address};
    else /* The rest are one offset. */
        data->pushDataOffset =
            source == SOURCE(PUSH_DATA) || source == SOURCE(SHADER_RECORD_DATA) ? AT(value) : address;
    if (source == SOURCE(HEAP_WITH_INDIRECT_INDEX_ARRAY)) {
        made.firstBinding = 0;
        made.bindingCount = 2;
    }
    return made;
}

/* A storage buffer at the TLAS's binding would get the log, which is no TLAS. */
static const MappingInfo *mappings_of(VkDescriptorMappingSourceEXT tlas, VkDescriptorMappingSourceEXT value)
{
    const Mapping log = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
                         NULL,
                         0,
                         0,
                         1,
                         READ_ONLY_BUFFER | READ_WRITE_BUFFER,
                         .source = SOURCE(HEAP_WITH_CONSTANT_OFFSET)};
    Mapping all[] = {log, log, mapping(0, tlas), mapping(1, value)};
    all[1].descriptorSet = 1;
    const MappingInfo info = {VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, NULL,
                              COUNT(all), duplicate(all, sizeof all)};
    return duplicate(&info, sizeof info);
}

static const VkPipelineCreateFlags2CreateInfoKHR with_heaps = {
    VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, NULL,
    VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};

static void bind_query(Shader shader, const MappingInfo *mappings)
{
    const VkComputePipelineCreateInfo info = {
        .pNext = &with_heaps,
        .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, shader_module(shader), mappings)};
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_COMPUTE, compute_pipeline_from(info));
}

/* Stage i has mappings[i], and each shader record holds `recorded`. */
static void bind_rays(DescriptorScene *scene, VkRayTracingPipelineCreateInfoKHR info,
                      const MappingInfo *const *mappings, Choice recorded)
{
    for (uint32_t i = 0; i < DESCRIPTOR_GROUPS; i++)
        ((VkPipelineShaderStageCreateInfo *)info.pStages)[i].pNext = mappings[i];
    info.pNext = &with_heaps;
    info.layout = VK_NULL_HANDLE;
    VkPipeline pipeline = ray_pipeline(info);
    SbtRecord *records = sbt_records(pipeline, DESCRIPTOR_GROUPS);
    for (uint32_t i = 0; i < DESCRIPTOR_GROUPS; i++)
        memcpy(records[i].data, &recorded, sizeof recorded);
    scene->sbt = sbt_of(DESCRIPTOR_GROUPS, records);
    vkCmdBindPipeline(commands(), VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
}

/* Push data chooses 0, the memory behind it 1, and the record 2. A constant offset is that of 1. */
static const struct {
    VkDescriptorMappingSourceEXT tlas_source, value_source;
    uint8_t tlas, value;
    bool reads_record;
} cases[] = {
    {SOURCE(HEAP_WITH_CONSTANT_OFFSET), SOURCE(PUSH_DATA), 1, 0, false},
    {SOURCE(HEAP_WITH_PUSH_INDEX), SOURCE(RESOURCE_HEAP_DATA), 0, VALUE_IN_HEAP, false},
    {SOURCE(HEAP_WITH_INDIRECT_INDEX), SOURCE(PUSH_ADDRESS), 1, 0, false},
    {SOURCE(PUSH_ADDRESS), SOURCE(HEAP_WITH_INDIRECT_INDEX_ARRAY), 0, 1, false},
    {SOURCE(INDIRECT_ADDRESS), SOURCE(INDIRECT_ADDRESS), 1, 1, false},
    {SOURCE(HEAP_WITH_SHADER_RECORD_INDEX), SOURCE(SHADER_RECORD_DATA), 2, 2, true},
    {SOURCE(SHADER_RECORD_ADDRESS), SOURCE(HEAP_WITH_SHADER_RECORD_INDEX), 2, 2, true},
    {SOURCE(HEAP_WITH_INDIRECT_INDEX_ARRAY), SOURCE(SHADER_RECORD_ADDRESS), 1, 2, true},
};

TEST(each_source_maps_for_queries_and_traces_and_outlasts_builds)
{
    DescriptorScene *scene = heap_scene(NULL, NULL);
    push_choices(choose(scene, 0, 0), choose(scene, 1, 1));
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        const MappingInfo *mappings = mappings_of(cases[i].tlas_source, cases[i].value_source);
        bind_rays(scene, describe_descriptor_pipeline(),
                  (const MappingInfo *[]){mappings, mappings, mappings}, choose(scene, 2, 2));
        if (!cases[i].reads_record)
            bind_query(descriptor_query_shader(), mappings);
        record_any_build();
        expect_trace(scene, i % TRACE_COMMANDS, cases[i].tlas, cases[i].value, 7);
        if (!cases[i].reads_record)
            expect_dispatch(scene, cases[i].tlas, cases[i].value, 7);
    }
    check_descriptor_scene(scene);
}

TEST(each_source_maps_for_a_shader_object_and_for_its_binary)
{
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, NULL, VK_TRUE};
    DescriptorScene *scene = heap_scene(VK_EXT_SHADER_OBJECT_EXTENSION_NAME, &objects);
    push_choices(choose(scene, 0, 0), choose(scene, 1, 1));
    for (uint32_t i = 0; !cases[i].reads_record; i++) {
        VkShaderCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                      .pNext = mappings_of(cases[i].tlas_source, cases[i].value_source),
                                      .flags = VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT,
                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                      .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                      .codeSize = descriptor_query_shader().size,
                                      .pCode = descriptor_query_shader().code,
                                      .pName = "main"};
        for (int round = 0; round < 2; round++) {
            VkShaderEXT shader;
            bind_shader_object(&info, &shader);
            record_any_build();
            expect_dispatch(scene, cases[i].tlas, cases[i].value, 7);
            use_binary_of(shader, &info);
        }
    }
    check_descriptor_scene(scene);
}

static void write_tlas_descriptor(uint8_t *descriptor, VkDeviceAddress tlas)
{
    write_descriptor(descriptor, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, tlas, 0);
}

TEST(a_replayed_tlas_has_the_captured_descriptor)
{
    DescriptorScene *scene = heap_scene(NULL, NULL);
    TlasArray *replayed = duplicate(scene->tlases, sizeof *replayed);
    replayed->tlases[1] = replayed_tlas(replayed->tlases[1], 0, write_tlas_descriptor);
    scene->tlases = replayed;
    bind_heap(scene);
    const MappingInfo *mappings = mappings_of(SOURCE(HEAP_WITH_CONSTANT_OFFSET), SOURCE(PUSH_DATA));
    bind_rays(scene, describe_descriptor_pipeline(), (const MappingInfo *[]){mappings, mappings, mappings},
              choose(scene, 0, 0));
    bind_query(descriptor_query_shader(), mappings);
    push_choices(choose(scene, 0, 0), choose(scene, 0, 0));
    expect_trace(scene, TRACE_DIRECT, 1, 0, 7);
    expect_dispatch(scene, 1, 0, 7);
    check_descriptor_scene(scene);
}

TEST(each_stage_has_its_own_mappings_and_a_null_tlas_is_missed)
{
    DescriptorScene *scene = heap_scene(NULL, NULL);
    const MappingInfo *by_push = mappings_of(SOURCE(HEAP_WITH_PUSH_INDEX), SOURCE(HEAP_WITH_PUSH_INDEX));
    const MappingInfo *by_record =
        mappings_of(SOURCE(HEAP_WITH_PUSH_INDEX), SOURCE(HEAP_WITH_SHADER_RECORD_INDEX));
    bind_rays(scene, describe_descriptor_pipeline(), (const MappingInfo *[]){by_push, by_record, by_push},
              choose(scene, 0, 2));
    bind_query(descriptor_query_shader(), by_push);
    for (uint32_t tlas = 0; tlas <= TLAS_COUNT; tlas++) {
        const bool is_null = tlas == TLAS_COUNT;
        push_choices(choose(scene, tlas, 1), choose(scene, 0, 0));
        expect_trace(scene, TRACE_DIRECT, is_null ? MISSED : tlas, is_null ? 2 : 1, 7);
        expect_dispatch(scene, is_null ? MISSED : tlas, 1, 7);
    }
    check_descriptor_scene(scene);
}

TEST(a_secondary_command_buffer_reads_data_in_the_heap_that_it_inherits)
{
    DescriptorScene *scene = heap_scene(NULL, NULL);
    const VkCommandBufferInheritanceDescriptorHeapInfoEXT inherited = {
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_DESCRIPTOR_HEAP_INFO_EXT,
        .pResourceHeapBindInfo = &bound_heap};
    VkCommandBuffer primary = commands(), secondary = begin_secondary(&inherited);
    const MappingInfo *mappings = mappings_of(SOURCE(HEAP_WITH_PUSH_INDEX), SOURCE(RESOURCE_HEAP_DATA));
    device.commands = secondary;
    bind_rays(scene, describe_descriptor_pipeline(), (const MappingInfo *[]){mappings, mappings, mappings},
              choose(scene, 0, 0));
    push_choices(choose(scene, 2, 0), choose(scene, 0, 0));
    expect_trace(scene, TRACE_DIRECT, 2, VALUE_IN_HEAP, 7);
    device.commands = primary;
    CHECK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(primary, 1, &secondary);
    check_descriptor_scene(scene);
}

TEST(a_stage_with_a_binding_that_has_no_mapping_is_refused)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would refuse the pipeline first");
    heap_scene(NULL, NULL);
    const char *message = save_latest_message();
    VkRayTracingPipelineCreateInfoKHR info = describe_descriptor_pipeline();
    info.pNext = &with_heaps;
    info.layout = VK_NULL_HANDLE;
    VkPipeline pipeline;
    assert_int_equal(try_ray_pipelines(VK_NULL_HANDLE, 1, &info, &pipeline), VK_ERROR_INVALID_SHADER_NV);
    device_take_errors();
    assert_non_null(strstr(message, "has no mapping"));
}

TEST(shaders_index_the_heap_themselves)
{
    VkPhysicalDeviceShaderUntypedPointersFeaturesKHR untyped = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_UNTYPED_POINTERS_FEATURES_KHR, NULL, VK_TRUE};
    DescriptorScene *scene = heap_scene(VK_KHR_SHADER_UNTYPED_POINTERS_EXTENSION_NAME, &untyped);
    const MappingInfo *mappings = mappings_of(SOURCE(HEAP_WITH_PUSH_INDEX), SOURCE(PUSH_DATA));
    VkRayTracingPipelineCreateInfoKHR info = describe_descriptor_pipeline();
    VkPipelineShaderStageCreateInfo *raygen = (VkPipelineShaderStageCreateInfo *)info.pStages;
    raygen->module = shader_module(SHADER(heap_access));
    bind_rays(scene, info, (const MappingInfo *[]){NULL, mappings, mappings}, choose(scene, 0, 0));
    bind_query(SHADER(heap_access), NULL);
    for (uint32_t tlas = 0; tlas < TLAS_COUNT; tlas++) {
        push_choices(choose(scene, tlas, 2), choose(scene, 0, 0));
        expect_trace(scene, TRACE_DIRECT, tlas, 2, 7);
        expect_dispatch(scene, tlas, 0, 7);
    }
    check_descriptor_scene(scene);
}
