#include "cli/client/pipeline.h"

#include "cli/common/command.h"

#include <stdlib.h>

/* Vulkan fixes a handle's size, and lets no device align records more coarsely. */
#define HANDLE_SIZE 32

static void create_layout(const struct gpu *gpu, struct pipeline *pipeline)
{
    VkDescriptorSetLayoutBinding binding = {
        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
        .descriptorCount = 1,
        .stageFlags = pipeline->stages,
    };
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding,
    };
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &pipeline->set_layout));

    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &pipeline->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){pipeline->stages, 0, pipeline->constants_size},
    };
    CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &pipeline->layout));

    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){binding.descriptorType, 1},
    };
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &pipeline->descriptor_pool));

    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = pipeline->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &pipeline->set_layout,
    };
    CHECK(vkAllocateDescriptorSets(gpu->device, &set, &pipeline->set));
}

/* The shaders have one code, so their stages share a module. */
static void create_stages(const struct gpu *gpu, VkShaderStageFlagBits stage, const struct shader *shaders,
                          uint32_t count, VkPipelineShaderStageCreateInfo *stages)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shaders->size,
        .pCode = shaders->code,
    };
    VkShaderModule module;
    CHECK(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    for (uint32_t i = 0; i < count; i++)
        stages[i] = (VkPipelineShaderStageCreateInfo){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = module,
            .pName = "main",
            .pSpecializationInfo =
                shaders[i].specialization.mapEntryCount ? &shaders[i].specialization : NULL,
        };
}

struct pipeline compute_pipeline_create(const struct gpu *gpu, struct shader shader, uint32_t constants_size,
                                        VkPipelineCreateFlags flags)
{
    struct pipeline pipeline = {
        .bind_point = VK_PIPELINE_BIND_POINT_COMPUTE,
        .stages = VK_SHADER_STAGE_COMPUTE_BIT,
        .constants_size = constants_size,
    };
    create_layout(gpu, &pipeline);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = flags,
        .layout = pipeline.layout,
    };
    create_stages(gpu, VK_SHADER_STAGE_COMPUTE_BIT, &shader, 1, &info.stage);
    CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline.handle));
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return pipeline;
}

/* In the order of their groups, and then the any-hit shader. Returns how many it wrote. */
static uint32_t create_ray_stages(const struct gpu *gpu, const struct ray_shaders *shaders,
                                  VkPipelineShaderStageCreateInfo *stages)
{
    uint32_t count = 0;
    create_stages(gpu, VK_SHADER_STAGE_RAYGEN_BIT_KHR, &shaders->raygen, 1, &stages[count++]);
    for (uint32_t i = 0; i < shaders->miss_count; i++)
        create_stages(gpu, VK_SHADER_STAGE_MISS_BIT_KHR, &shaders->misses[i], 1, &stages[count++]);
    create_stages(gpu, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, shaders->closest_hits, shaders->hit_count,
                  &stages[count]);
    count += shaders->hit_count;
    if (shaders->any_hit)
        create_stages(gpu, VK_SHADER_STAGE_ANY_HIT_BIT_KHR, shaders->any_hit, 1, &stages[count++]);
    return count;
}

static void create_sbt(const struct gpu *gpu, struct pipeline *pipeline, const struct ray_shaders *shaders)
{
    const uint32_t counts[LENGTH(pipeline->sbt_regions)] = {1, shaders->miss_count, shaders->hit_count};
    VkDeviceSize offsets[LENGTH(counts) + 1] = {0};
    for (size_t i = 0; i < LENGTH(counts); i++)
        offsets[i + 1] = offsets[i] + align_up((VkDeviceSize)counts[i] * HANDLE_SIZE);

    uint8_t *table = allocate((size_t)offsets[LENGTH(counts)], 1);
    for (uint32_t i = 0, group = 0; i < LENGTH(counts); group += counts[i++])
        CHECK(gpu->GetRayTracingShaderGroupHandlesKHR(gpu->device, pipeline->handle, group, counts[i],
                                                      (size_t)counts[i] * HANDLE_SIZE, table + offsets[i]));
    pipeline->sbt = buffer_upload(gpu, table, offsets[LENGTH(counts)]);
    free(table);
    for (size_t i = 0; i < LENGTH(counts); i++)
        pipeline->sbt_regions[i] = (VkStridedDeviceAddressRegionKHR){
            pipeline->sbt.address + offsets[i], HANDLE_SIZE, (VkDeviceSize)counts[i] * HANDLE_SIZE};
}

static VkRayTracingShaderGroupCreateInfoKHR make_group(uint32_t stage, bool hit, uint32_t any_hit_stage)
{
    return (VkRayTracingShaderGroupCreateInfoKHR){
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
        .type = hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                    : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
        .generalShader = hit ? VK_SHADER_UNUSED_KHR : stage,
        .closestHitShader = hit ? stage : VK_SHADER_UNUSED_KHR,
        .anyHitShader = hit ? any_hit_stage : VK_SHADER_UNUSED_KHR,
        .intersectionShader = VK_SHADER_UNUSED_KHR,
    };
}

struct pipeline ray_pipeline_create(const struct gpu *gpu, const struct ray_shaders *shaders,
                                    uint32_t constants_size, VkPipelineCreateFlags flags)
{
    struct pipeline pipeline = {
        .bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
        .stages = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                  VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
        .constants_size = constants_size,
    };
    create_layout(gpu, &pipeline);

    uint32_t group_count = 1 + shaders->miss_count + shaders->hit_count;
    VkRayTracingShaderGroupCreateInfoKHR *groups = allocate(group_count, sizeof(*groups));
    for (uint32_t i = 0; i < group_count; i++)
        groups[i] =
            make_group(i, i > shaders->miss_count, shaders->any_hit ? group_count : VK_SHADER_UNUSED_KHR);
    VkPipelineShaderStageCreateInfo *stages = allocate(group_count + 1, sizeof(*stages));
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .flags = flags,
        .stageCount = create_ray_stages(gpu, shaders, stages),
        .pStages = stages,
        .groupCount = group_count,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = shaders->recursion_depth,
        .layout = pipeline.layout,
    };
    CHECK(gpu->CreateRayTracingPipelinesKHR(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                                            &pipeline.handle));
    for (uint32_t i = 0; i < info.stageCount; i++)
        if (i == 0 || stages[i].module != stages[i - 1].module)
            vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    free(stages);
    free(groups);
    create_sbt(gpu, &pipeline, shaders);
    return pipeline;
}

void pipeline_destroy(const struct gpu *gpu, const struct pipeline *pipeline)
{
    buffer_destroy(gpu, &pipeline->sbt);
    vkDestroyPipeline(gpu->device, pipeline->handle, NULL);
    vkDestroyDescriptorPool(gpu->device, pipeline->descriptor_pool, NULL);
    vkDestroyPipelineLayout(gpu->device, pipeline->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, pipeline->set_layout, NULL);
}

void pipeline_set_tlas(const struct gpu *gpu, const struct pipeline *pipeline,
                       const struct accel_struct *tlas)
{
    VkWriteDescriptorSetAccelerationStructureKHR structure = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &tlas->handle,
    };
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .pNext = &structure,
        .dstSet = pipeline->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void pipeline_bind(const struct gpu *gpu, const struct pipeline *pipeline, const void *constants)
{
    vkCmdBindPipeline(gpu->commands, pipeline->bind_point, pipeline->handle);
    vkCmdBindDescriptorSets(gpu->commands, pipeline->bind_point, pipeline->layout, 0, 1, &pipeline->set, 0,
                            NULL);
    vkCmdPushConstants(gpu->commands, pipeline->layout, pipeline->stages, 0, pipeline->constants_size,
                       constants);
}

void ray_pipeline_trace(const struct gpu *gpu, const struct pipeline *pipeline, uint32_t width,
                        uint32_t height)
{
    const VkStridedDeviceAddressRegionKHR *regions = pipeline->sbt_regions, no_callables = {0};
    gpu->CmdTraceRaysKHR(gpu->commands, &regions[0], &regions[1], &regions[2], &no_callables, width, height,
                         1);
}
