#include "layer/pipelines/ray_gathering.h"

#include "layer/core/chain.h"
#include "layer/core/log.h"
#include "layer/core/push_constant_bank.h"
#include "layer/debugging/shader_dump.h"
#include "layer/pipelines/module_identifier.h"

#include <inttypes.h>
#include <string.h>

#define ROBUSTNESS VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT
#define REFUSAL "cannot create a ray tracing pipeline: "

static VkResult refuse(const Device *device, const char *member, uint32_t index, const char *cause)
{
    instance_log(device->instance, COPPICE_LOG_ERROR, REFUSAL "%s %u %s", member, index, cause);
    return VK_ERROR_INVALID_SHADER_NV;
}

/* The behaviours for buffers and for images have the same numbers. All but DISABLED are in order. */
static uint32_t more_robust(uint32_t a, uint32_t b)
{
    const uint32_t disabled = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
    return a == disabled || (b != disabled && b > a) ? b : a;
}

/* Comes before the shaders that ask for it are added. NULL asks for the device's defaults. */
static void add_robustness(RayPipeline *pipeline, const VkPipelineRobustnessCreateInfoEXT *asked)
{
    static const VkPipelineRobustnessCreateInfoEXT defaults;
    VkPipelineRobustnessCreateInfoEXT *all = &pipeline->robustness;
    asked = asked ? asked : &defaults;
    const VkPipelineRobustnessCreateInfoEXT *earlier = pipeline->shader_count ? all : asked;
    all->storageBuffers = more_robust(earlier->storageBuffers, asked->storageBuffers);
    all->uniformBuffers = more_robust(earlier->uniformBuffers, asked->uniformBuffers);
    all->images = more_robust(earlier->images, asked->images);
}

/* The latest inline code. Stages that are entry points of one module then share one copy. */
typedef struct InlineCode {
    const uint32_t *source;
    RayCode *copy;
} InlineCode;

static RayCode *copy_inline_code(const Device *device, SpirvWords words, InlineCode *latest)
{
    if (!latest->copy || latest->source != words.words || latest->copy->count != words.count) {
        shader_dump(device->instance, words, ".spv", words);
        ray_code_release(device, latest->copy);
        *latest = (InlineCode){words.words, ray_code_create(device, words)};
    }
    return latest->copy;
}

const VkPipelineBinaryInfoKHR *ray_pipeline_binaries(const VkRayTracingPipelineCreateInfoKHR *info)
{
    const VkPipelineBinaryInfoKHR *binaries =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    return binaries && binaries->binaryCount ? binaries : NULL;
}

/* Code is kept only while its module lives, so an identifier never finds any. */
static VkResult find_code(const Device *device, const VkRayTracingPipelineCreateInfoKHR *info, uint32_t index,
                          InlineCode *latest, RayCode **code)
{
    const VkPipelineShaderStageCreateInfo *stage = &info->pStages[index];
    const VkPipelineBinaryInfoKHR *binaries = ray_pipeline_binaries(info);
    const VkShaderModuleCreateInfo *inline_code =
        stage->module ? NULL : chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    SpirvWords words;
    if (binaries) {
        const RayBinary *binary = ray_binary_of(device, binaries->pPipelineBinaries[0]);
        if (!binary || !ray_binary_stage(binary, info->stageCount, index, &words))
            return refuse(device, "stage", index, "is not in the pipeline's binary");
    } else if (inline_code) {
        words = (SpirvWords){inline_code->pCode, inline_code->codeSize / sizeof *inline_code->pCode};
    } else if (stage_identifier(stage)) {
        return VK_PIPELINE_COMPILE_REQUIRED;
    } else {
        *code = ray_module_code(device, stage->module);
        return *code ? VK_SUCCESS
                     : refuse(device, "stage", index, "has no module with a ray tracing entry point");
    }
    *code = copy_inline_code(device, words, latest);
    return *code ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* By its capability, PushConstantBanksNV, or by a mapping. */
static bool uses_other_banks(const VkPipelineShaderStageCreateInfo *stage, const RayCode *code)
{
    const uint32_t header_words = 5, op_capability = (2 << 16) | 17, banks = 5423;
    for (size_t at = header_words; at + 1 < code->count && code->words[at] == op_capability; at += 2)
        if (code->words[at + 1] == banks)
            return true;
    const VkShaderDescriptorSetAndBindingMappingInfoEXT *info =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT);
    for (uint32_t i = 0; info && i < info->mappingCount; i++)
        if (push_constant_bank_of(info->pMappings[i].pNext))
            return true;
    return false;
}

static VkResult add_stage(const Device *device, RayPipeline *pipeline,
                          const VkRayTracingPipelineCreateInfoKHR *info, InlineCode *latest)
{
    const VkPipelineShaderStageCreateInfo *stage = &info->pStages[pipeline->shader_count];
    RayCode *code = NULL;
    const VkResult result = find_code(device, info, pipeline->shader_count, latest, &code);
    if (result != VK_SUCCESS)
        return result;
    if (uses_other_banks(stage, code))
        return refuse(device, "stage", pipeline->shader_count,
                      "uses push constant banks, which ray stages lack");
    RayShader *shader = ray_shader_create(device, stage, code);
    if (!shader)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkPipelineRobustnessCreateInfoEXT *robustness = chain_find(stage->pNext, ROBUSTNESS);
    add_robustness(pipeline, robustness ? robustness : chain_find(info->pNext, ROBUSTNESS));
    pipeline->shaders[pipeline->shader_count++] = shader;
    pipeline->stages |= stage->stage;
    return VK_SUCCESS;
}

/* False unless the index is unused, or is that of a shader of one of these stages. */
static bool find_hash(const RayPipeline *pipeline, uint32_t index, VkShaderStageFlags stages, uint64_t *hash)
{
    if (index >= pipeline->shader_count)
        return index == VK_SHADER_UNUSED_KHR;
    *hash = pipeline->shaders[index]->spirv.hash;
    return pipeline->shaders[index]->spirv.stage & stages;
}

static bool add_group(RayPipeline *pipeline, const VkRayTracingShaderGroupCreateInfoKHR *group)
{
    GroupHandle *handle = &pipeline->groups[pipeline->group_count++];
    if (group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR)
        return find_hash(pipeline, group->generalShader,
                         VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                             VK_SHADER_STAGE_CALLABLE_BIT_KHR,
                         &handle->shader);
    const bool procedural = group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    const SpirvHitGroup hit = {group->anyHitShader,
                               procedural ? group->intersectionShader : VK_SHADER_UNUSED_KHR};
    pipeline->hit_groups[pipeline->hit_group_count++] = hit;
    return find_hash(pipeline, group->closestHitShader, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
                     &handle->shader) &&
           find_hash(pipeline, hit.any_hit, VK_SHADER_STAGE_ANY_HIT_BIT_KHR, &handle->any_hit) &&
           find_hash(pipeline, hit.intersection, VK_SHADER_STAGE_INTERSECTION_BIT_KHR, &handle->intersection);
}

static uint32_t library_count(const VkRayTracingPipelineCreateInfoKHR *info)
{
    return info->pLibraryInfo ? info->pLibraryInfo->libraryCount : 0;
}

static const RayPipeline *library_at(const Device *device, const VkRayTracingPipelineCreateInfoKHR *info,
                                     uint32_t index)
{
    return ray_pipeline_of(device, info->pLibraryInfo->pLibraries[index]);
}

static void add_library_shaders(RayPipeline *pipeline, const RayPipeline *library)
{
    if (library->shader_count)
        add_robustness(pipeline, &library->robustness);
    for (uint32_t i = 0; i < library->shader_count; i++) {
        library->shaders[i]->references++;
        pipeline->shaders[pipeline->shader_count++] = library->shaders[i];
    }
    pipeline->stages |= library->stages;
    pipeline->uses_heaps |= library->uses_heaps;
}

static VkResult add_shaders(const Device *device, RayPipeline *pipeline,
                            const VkRayTracingPipelineCreateInfoKHR *info)
{
    VkResult result = VK_SUCCESS;
    InlineCode latest = {0};
    while (result == VK_SUCCESS && pipeline->shader_count < info->stageCount)
        result = add_stage(device, pipeline, info, &latest);
    ray_code_release(device, latest.copy);
    for (uint32_t i = 0; result == VK_SUCCESS && i < library_count(info); i++)
        add_library_shaders(pipeline, library_at(device, info, i));
    return result;
}

static uint32_t offset_index(uint32_t index, uint32_t offset)
{
    return index == VK_SHADER_UNUSED_KHR ? index : index + offset;
}

static void add_library_groups(RayPipeline *pipeline, const RayPipeline *library, uint32_t first_shader)
{
    for (uint32_t i = 0; i < library->hit_group_count; i++)
        pipeline->hit_groups[pipeline->hit_group_count++] =
            (SpirvHitGroup){offset_index(library->hit_groups[i].any_hit, first_shader),
                            offset_index(library->hit_groups[i].intersection, first_shader)};
    memcpy(pipeline->groups + pipeline->group_count, library->groups,
           library->group_count * sizeof *library->groups);
    pipeline->group_count += library->group_count;
}

/* After all shaders, since a pipeline's own groups may name those of its libraries. */
static VkResult add_groups(const Device *device, RayPipeline *pipeline,
                           const VkRayTracingPipelineCreateInfoKHR *info)
{
    for (uint32_t i = 0; i < info->groupCount; i++)
        if (!add_group(pipeline, &info->pGroups[i]))
            return refuse(device, "group", i, "names a stage that is missing, or of the wrong kind");
    for (uint32_t i = 0, first_shader = info->stageCount; i < library_count(info); i++) {
        const RayPipeline *library = library_at(device, info, i);
        add_library_groups(pipeline, library, first_shader);
        first_shader += library->shader_count;
    }
    return VK_SUCCESS;
}

/* Libraries count too, and are checked before anything is allocated for them. */
static bool is_within_limits(const Device *device, uint64_t shader_count, uint64_t group_count,
                             uint32_t depth)
{
    SpirvResult result;
    if (!spirv_check_ray_limits(shader_count, depth, &result))
        instance_log(device->instance, COPPICE_LOG_ERROR, REFUSAL "%s", result.error);
    else if (group_count > MAX_SHADER_GROUPS)
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     REFUSAL "it has %" PRIu64 " groups, over the limit of %d", group_count,
                     MAX_SHADER_GROUPS);
    else
        return true;
    return false;
}

VkResult ray_pipeline_gather(const Device *device, const VkRayTracingPipelineCreateInfoKHR *info,
                             const VkAllocationCallbacks *allocator, RayPipeline **gathered)
{
    uint64_t shader_count = info->stageCount, group_count = info->groupCount;
    for (uint32_t i = 0; i < library_count(info); i++) {
        const RayPipeline *library = library_at(device, info, i);
        if (!library || !library->is_library)
            return refuse(device, "library", i, "is not a ray tracing pipeline library");
        shader_count += library->shader_count;
        group_count += library->group_count;
    }
    if (!is_within_limits(device, shader_count, group_count, info->maxPipelineRayRecursionDepth))
        return VK_ERROR_INVALID_SHADER_NV;
    RayPipeline *pipeline =
        ray_pipeline_allocate(device, allocator, (uint32_t)shader_count, (uint32_t)group_count);
    if (!pipeline)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result = add_shaders(device, pipeline, info);
    if (result == VK_SUCCESS)
        result = add_groups(device, pipeline, info);
    if (result == VK_SUCCESS)
        *gathered = pipeline;
    else
        ray_pipeline_free(device, allocator, pipeline);
    return result;
}
