#include "cli/client/program.h"

static void create_layout(const struct gpu *gpu, struct program *program)
{
    VkDescriptorSetLayoutBinding binding = {
        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
        .descriptorCount = 1,
        .stageFlags = program->stage,
    };
    VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &binding,
    };
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &program->set_layout));

    VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &program->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){program->stage, 0, program->constants_size},
    };
    CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &program->layout));

    VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){binding.descriptorType, 1},
    };
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &program->descriptor_pool));

    VkDescriptorSetAllocateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = program->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &program->set_layout,
    };
    CHECK(vkAllocateDescriptorSets(gpu->device, &set, &program->set));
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

static void create_compute_pipeline(const struct gpu *gpu, struct program *program,
                                    const struct shader *shader, VkPipelineCreateFlags flags)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = flags,
        .stage = create_stage(gpu, shader),
        .layout = program->layout,
    };
    CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &program->pipeline));
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    program->bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
}

static void create_ray_pipeline(const struct gpu *gpu, struct program *program, const struct shader *shaders,
                                VkPipelineCreateFlags flags)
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
        .layout = program->layout,
    };
    CHECK(gpu->CreateRayTracingPipelinesKHR(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                                            &program->pipeline));
    for (uint32_t i = 0; i < RAY_PIPELINE_SHADERS; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    program->bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
}

struct program program_create(const struct gpu *gpu, const struct shader *shaders, uint32_t constants_size)
{
    struct program program = {.stage = shaders[0].stage, .constants_size = constants_size};
    create_layout(gpu, &program);
    VkPipelineCreateFlags flags =
        gpu->adapter->has_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    if (gpu->uses_pipelines)
        create_ray_pipeline(gpu, &program, shaders, flags);
    else
        create_compute_pipeline(gpu, &program, shaders, flags);
    return program;
}

void program_destroy(const struct gpu *gpu, const struct program *program)
{
    vkDestroyPipeline(gpu->device, program->pipeline, NULL);
    vkDestroyDescriptorPool(gpu->device, program->descriptor_pool, NULL);
    vkDestroyPipelineLayout(gpu->device, program->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, program->set_layout, NULL);
}

void program_set_scene(const struct gpu *gpu, const struct program *program, const struct structure *top)
{
    VkWriteDescriptorSetAccelerationStructureKHR structure = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &top->handle,
    };
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .pNext = &structure,
        .dstSet = program->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void program_bind(const struct gpu *gpu, const struct program *program, const void *constants)
{
    vkCmdBindPipeline(gpu->commands, program->bind_point, program->pipeline);
    vkCmdBindDescriptorSets(gpu->commands, program->bind_point, program->layout, 0, 1, &program->set, 0,
                            NULL);
    vkCmdPushConstants(gpu->commands, program->layout, program->stage, 0, program->constants_size, constants);
}
