#include "ray_pipeline.h"

VkPhysicalDeviceRayTracingPipelinePropertiesKHR ray_pipeline_properties(void)
{
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &properties};
    vkGetPhysicalDeviceProperties2(device.physical, &all);
    return properties;
}

Stage specialized(Stage stage, uint32_t count, const uint32_t *ids, const uint32_t *values)
{
    VkSpecializationMapEntry *entries = allocate(count, sizeof *entries);
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){ids[i], i * sizeof *values, sizeof *values};
    const size_t size = count * sizeof *values;
    const VkSpecializationInfo info = {count, entries, size, duplicate(values, size)};
    stage.specialization = duplicate(&info, sizeof info);
    return stage;
}

VkPipelineLayout ray_layout(void)
{
    if (device.ray_layout)
        return device.ray_layout;
    const VkShaderStageFlags stages = RAY_STAGES | VK_SHADER_STAGE_COMPUTE_BIT;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, stages, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages, NULL},
        {2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages, NULL},
        {3, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, VK_SHADER_STAGE_MISS_BIT_KHR, NULL},
    };
    const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0,
                                                 COUNT(bindings), bindings};
    CHECK_ALLOCATING(vkCreateDescriptorSetLayout(device.handle, &set, NULL, &device.ray_set_layout));
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &device.ray_set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){RAY_STAGES, 0, PUSH_SIZE},
    };
    CHECK_ALLOCATING(vkCreatePipelineLayout(device.handle, &info, NULL, &device.ray_layout));
    return device.ray_layout;
}

typedef struct StageList {
    VkPipelineShaderStageCreateInfo *infos;
    const uint32_t **codes;
    uint32_t count;
} StageList;

static uint32_t add_stage(StageList *list, VkShaderStageFlagBits bit, Stage stage)
{
    if (!stage.shader.code)
        return VK_SHADER_UNUSED_KHR;
    uint32_t first = 0;
    list->codes[list->count] = stage.shader.code;
    while (list->codes[first] != stage.shader.code)
        first++;
    VkPipelineShaderStageCreateInfo *info = &list->infos[list->count];
    *info =
        stage_of(bit, first < list->count ? list->infos[first].module : shader_module(stage.shader), NULL);
    info->pName = stage.entry_point ? stage.entry_point : "main";
    info->pSpecializationInfo = stage.specialization;
    return list->count++;
}

static VkRayTracingShaderGroupCreateInfoKHR add_group(StageList *list, const Group *group)
{
    VkRayTracingShaderGroupCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR};
    info.closestHitShader = add_stage(list, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, group->closest_hit);
    info.anyHitShader = add_stage(list, VK_SHADER_STAGE_ANY_HIT_BIT_KHR, group->any_hit);
    info.intersectionShader = add_stage(list, VK_SHADER_STAGE_INTERSECTION_BIT_KHR, group->intersection);
    if (group->raygen.shader.code)
        info.generalShader = add_stage(list, VK_SHADER_STAGE_RAYGEN_BIT_KHR, group->raygen);
    else if (group->miss.shader.code)
        info.generalShader = add_stage(list, VK_SHADER_STAGE_MISS_BIT_KHR, group->miss);
    else
        info.generalShader = add_stage(list, VK_SHADER_STAGE_CALLABLE_BIT_KHR, group->callable);

    if (info.generalShader != VK_SHADER_UNUSED_KHR)
        info.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
    else if (info.intersectionShader != VK_SHADER_UNUSED_KHR)
        info.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    else
        info.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR;
    return info;
}

VkRayTracingPipelineCreateInfoKHR describe_pipeline(uint32_t depth, uint32_t count, const Group *groups)
{
    skip_unless(depth <= ray_pipeline_properties().maxRayRecursionDepth, "the device can't recurse so deep");
    StageList list = {allocate(count, 3 * sizeof *list.infos), allocate(count, 3 * sizeof *list.codes), 0};
    VkRayTracingShaderGroupCreateInfoKHR *infos = allocate(count, sizeof *infos);
    for (uint32_t i = 0; i < count; i++)
        infos[i] = add_group(&list, &groups[i]);
    return (VkRayTracingPipelineCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = list.count,
        .pStages = count ? list.infos : NULL,
        .groupCount = count,
        .pGroups = count ? infos : NULL,
        .maxPipelineRayRecursionDepth = depth,
        .layout = ray_layout(),
    };
}

VkRayTracingPipelineCreateInfoKHR with_libraries(VkRayTracingPipelineCreateInfoKHR info,
                                                 VkPipelineCreateFlags flags, uint32_t count,
                                                 const VkPipeline *libraries)
{
    static const VkRayTracingPipelineInterfaceCreateInfoKHR interface = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, NULL, 16, 8};
    const VkPipelineLibraryCreateInfoKHR list = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, NULL,
                                                 count, duplicate(libraries, count * sizeof *libraries)};
    info.flags |= flags;
    info.pLibraryInfo = count ? duplicate(&list, sizeof list) : NULL;
    info.pLibraryInterface = &interface;
    return info;
}

VkResult try_ray_pipelines(VkPipelineCache cache, uint32_t count,
                           const VkRayTracingPipelineCreateInfoKHR *infos, VkPipeline *pipelines)
{
    return DEVICE_FUNCTION(vkCreateRayTracingPipelinesKHR)(device.handle, VK_NULL_HANDLE, cache, count, infos,
                                                           NULL, pipelines);
}

VkPipeline ray_pipeline(VkRayTracingPipelineCreateInfoKHR info)
{
    VkPipeline pipeline;
    CHECK_ALLOCATING(try_ray_pipelines(VK_NULL_HANDLE, 1, &info, &pipeline));
    OWN(vkDestroyPipeline, pipeline);
    return pipeline;
}

VkPipeline shared_pipeline(uint32_t depth, uint32_t count, const Group *groups)
{
    VkPipeline *pipeline = cached_pipeline(groups[0].raygen.shader.code);
    if (!*pipeline) {
        const VkRayTracingPipelineCreateInfoKHR info = describe_pipeline(depth, count, groups);
        CHECK(try_ray_pipelines(VK_NULL_HANDLE, 1, &info, pipeline));
    }
    return *pipeline;
}

SbtRecord *sbt_records(VkPipeline pipeline, uint32_t count)
{
    SbtRecord *records = allocate(count, sizeof *records);
    for (uint32_t i = 0; i < count; i++) {
        CHECK(DEVICE_FUNCTION(vkGetRayTracingShaderGroupHandlesKHR)(device.handle, pipeline, i, 1,
                                                                    HANDLE_SIZE, records[i].handle));
        records[i].data[0] = i;
    }
    return records;
}

Sbt sbt_of(uint32_t count, const SbtRecord *records)
{
    const Buffer buffer = buffer_with_data("SBT", records, count * sizeof *records, 0);
    const VkStridedDeviceAddressRegionKHR all = {buffer.address, sizeof *records, buffer.size};
    return (Sbt){{buffer.address, sizeof *records, sizeof *records}, all, all, all};
}
