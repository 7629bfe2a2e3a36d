#include "cli/client/pipeline.h"

static void create_layout(const struct gpu *gpu, struct pipeline *pipeline)
{
    VkDescriptorSetLayoutBinding binding = {
        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
        .descriptorCount = 1,
        .stageFlags = pipeline->stage,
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
        .pPushConstantRanges = &(VkPushConstantRange){pipeline->stage, 0, pipeline->constants_size},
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

static VkPipelineShaderStageCreateInfo create_stage(const struct gpu *gpu, const struct shader *shader)
{
    VkPipelineShaderStageCreateInfo stage = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = shader->stage,
        .pName = "main",
    };
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = shader->size,
        .pCode = shader->code,
    };
    CHECK(vkCreateShaderModule(gpu->device, &module, NULL, &stage.module));
    return stage;
}

static void create_compute_pipeline(const struct gpu *gpu, struct pipeline *pipeline,
                                    const struct shader *shader, VkPipelineCreateFlags flags)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = flags,
        .stage = create_stage(gpu, shader),
        .layout = pipeline->layout,
    };
    CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle));
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    pipeline->bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
}

static void create_ray_pipeline(const struct gpu *gpu, struct pipeline *pipeline,
                                const struct shader *shaders, VkPipelineCreateFlags flags)
{
    VkPipelineShaderStageCreateInfo stages[RAY_PIPELINE_SHADERS];
    VkRayTracingShaderGroupCreateInfoKHR groups[RAY_PIPELINE_SHADERS];
    for (uint32_t i = 0; i < RAY_PIPELINE_SHADERS; i++) {
        bool hit = shaders[i].stage == VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR;
        stages[i] = create_stage(gpu, &shaders[i]);
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            .sType = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            .type = hit ? VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR
                        : VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR,
            .generalShader = hit ? VK_SHADER_UNUSED_KHR : i,
            .closestHitShader = hit ? i : VK_SHADER_UNUSED_KHR,
            .anyHitShader = VK_SHADER_UNUSED_KHR,
            .intersectionShader = VK_SHADER_UNUSED_KHR,
        };
    }
    VkRayTracingPipelineCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .flags = flags,
        .stageCount = RAY_PIPELINE_SHADERS,
        .pStages = stages,
        .groupCount = RAY_PIPELINE_SHADERS,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = pipeline->layout,
    };
    CHECK(gpu->CreateRayTracingPipelinesKHR(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                                            &pipeline->handle));
    for (uint32_t i = 0; i < RAY_PIPELINE_SHADERS; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    pipeline->bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
}

struct pipeline pipeline_create(const struct gpu *gpu, const struct shader *shaders, uint32_t constants_size)
{
    struct pipeline pipeline = {.stage = shaders[0].stage, .constants_size = constants_size};
    create_layout(gpu, &pipeline);
    VkPipelineCreateFlags flags =
        gpu->physical_device->has_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    if (gpu->uses_ray_pipelines)
        create_ray_pipeline(gpu, &pipeline, shaders, flags);
    else
        create_compute_pipeline(gpu, &pipeline, shaders, flags);
    return pipeline;
}

void pipeline_destroy(const struct gpu *gpu, const struct pipeline *pipeline)
{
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
    vkCmdPushConstants(gpu->commands, pipeline->layout, pipeline->stage, 0, pipeline->constants_size,
                       constants);
}
