#include "layer/pipelines/pipeline.h"

#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/objects/ray_shader.h"
#include "layer/pipelines/lowering.h"
#include "layer/pipelines/query_mappings.h"

#include <string.h>

static VkResult lower_stage(Arena *arena, const Device *device, VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *inline_code =
        stage->module ? NULL : chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (!inline_code) {
        const RayCode *kept =
            device->enabled.descriptor_heaps ? ray_module_code(device, stage->module) : NULL;
        return kept ? query_mappings_translate(arena, stage, (SpirvWords){kept->words, kept->count})
                    : VK_SUCCESS;
    }
    const SpirvWords original = {inline_code->pCode, inline_code->codeSize / sizeof *inline_code->pCode};
    const uint32_t *words = inline_code->pCode;
    size_t size = inline_code->codeSize;
    const VkResult result = lower_shader(arena, device, &words, &size);
    if (result != VK_SUCCESS || words == inline_code->pCode)
        return result;
    VkShaderModuleCreateInfo *code = chain_edit(arena, stage, inline_code->sType);
    if (!code)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    code->pCode = words;
    code->codeSize = size;
    return query_mappings_translate(arena, stage, original);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_compute_pipelines(VkDevice handle, VkPipelineCache cache,
                                                               uint32_t count,
                                                               const VkComputePipelineCreateInfo *app_infos,
                                                               const VkAllocationCallbacks *allocator,
                                                               VkPipeline *pipelines)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkComputePipelineCreateInfo *infos = ARENA_COPY(&arena, app_infos, count);
    VkResult result = infos ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = lower_stage(&arena, device, &infos[i].stage);
    if (result == VK_SUCCESS)
        result = device->next.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
    else
        memset(pipelines, 0, count * sizeof(VkPipeline));
    arena_end(&arena);
    return result;
}

/* pStages may be anything in a library that holds only the vertex input or the fragment output. */
static bool has_stages(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkGraphicsPipelineLibraryFlagsEXT shaders =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    return info->pStages && (!library || library->flags & shaders);
}

static VkResult lower_stages(Arena *arena, const Device *device, uint32_t count,
                             const VkPipelineShaderStageCreateInfo **stages_in_out)
{
    VkPipelineShaderStageCreateInfo *stages = ARENA_COPY(arena, *stages_in_out, count);
    VkResult result = stages ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = lower_stage(arena, device, &stages[i]);
    *stages_in_out = stages;
    return result;
}

/* VK_NV_device_generated_commands gives a pipeline further groups of stages. */
static VkResult lower_graphics_pipeline(Arena *arena, const Device *device,
                                        VkGraphicsPipelineCreateInfo *info)
{
    VkGraphicsPipelineShaderGroupsCreateInfoNV *shader_groups =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
    VkGraphicsShaderGroupCreateInfoNV *groups =
        shader_groups ? ARENA_COPY(arena, shader_groups->pGroups, shader_groups->groupCount) : NULL;
    if (arena->failed)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result =
        has_stages(info) ? lower_stages(arena, device, info->stageCount, &info->pStages) : VK_SUCCESS;
    if (!groups)
        return result;
    shader_groups->pGroups = groups;
    for (uint32_t i = 0; i < shader_groups->groupCount && result == VK_SUCCESS; i++)
        result = lower_stages(arena, device, groups[i].stageCount, &groups[i].pStages);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_graphics_pipelines(VkDevice handle, VkPipelineCache cache,
                                                                uint32_t count,
                                                                const VkGraphicsPipelineCreateInfo *app_infos,
                                                                const VkAllocationCallbacks *allocator,
                                                                VkPipeline *pipelines)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkGraphicsPipelineCreateInfo *infos = ARENA_COPY(&arena, app_infos, count);
    VkResult result = infos ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = lower_graphics_pipeline(&arena, device, &infos[i]);
    if (result == VK_SUCCESS)
        result = device->next.CreateGraphicsPipelines(handle, cache, count, infos, allocator, pipelines);
    else
        memset(pipelines, 0, count * sizeof(VkPipeline));
    arena_end(&arena);
    return result;
}

static VkResult lower_execution_graph(Arena *arena, const Device *device,
                                      VkExecutionGraphPipelineCreateInfoAMDX *info)
{
    return info->pStages ? lower_stages(arena, device, info->stageCount, &info->pStages) : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_execution_graphs(VkDevice handle, VkPipelineCache cache, uint32_t count,
                        const VkExecutionGraphPipelineCreateInfoAMDX *app_infos,
                        const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkExecutionGraphPipelineCreateInfoAMDX *infos = ARENA_COPY(&arena, app_infos, count);
    VkResult result = infos ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = lower_execution_graph(&arena, device, &infos[i]);
    if (result == VK_SUCCESS)
        result =
            device->next.CreateExecutionGraphPipelines(handle, cache, count, infos, allocator, pipelines);
    else
        memset(pipelines, 0, count * sizeof(VkPipeline));
    arena_end(&arena);
    return result;
}

VkResult lower_chained_pipeline(Arena *arena, const Device *device, VkPipelineCreateInfoKHR *head)
{
    const VkStructureType type = *(const VkStructureType *)head->pNext;
    if (type == VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO) {
        VkComputePipelineCreateInfo *info = head->pNext = arena_copy(arena, head->pNext, sizeof *info);
        return info ? lower_stage(arena, device, &info->stage) : VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (type == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO) {
        VkGraphicsPipelineCreateInfo *info = head->pNext = arena_copy(arena, head->pNext, sizeof *info);
        return info ? lower_graphics_pipeline(arena, device, info) : VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (type == VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX) {
        VkExecutionGraphPipelineCreateInfoAMDX *info = head->pNext =
            arena_copy(arena, head->pNext, sizeof *info);
        return info ? lower_execution_graph(arena, device, info) : VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return VK_SUCCESS;
}

const Hook pipeline_hooks[] = {
    HOOK(vkCreateComputePipelines, create_compute_pipelines),
    HOOK(vkCreateExecutionGraphPipelinesAMDX, create_execution_graphs),
    HOOK(vkCreateGraphicsPipelines, create_graphics_pipelines),
    {0},
};
