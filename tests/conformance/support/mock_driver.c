#include "mock_driver.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#define NEXT(device, name) ((PFN_vk##name)next_device_function(device, "vk" #name))

MockDriver mock;

static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkGetPhysicalDeviceProperties2 next_properties2;
static PFN_vkGetPhysicalDeviceFeatures2 next_features2;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;
static PFN_vkGetPhysicalDeviceExternalBufferProperties next_external;

/* What the latest module of this thread declares. The library makes its pipeline next. */
static _Thread_local bool uses_subgroups, reconverges;

void mock_load(PFN_vkGetInstanceProcAddr next, VkInstance instance)
{
    next_properties = (PFN_vkGetPhysicalDeviceProperties)next(instance, "vkGetPhysicalDeviceProperties");
    next_properties2 = (PFN_vkGetPhysicalDeviceProperties2)next(instance, "vkGetPhysicalDeviceProperties2");
    next_features2 = (PFN_vkGetPhysicalDeviceFeatures2)next(instance, "vkGetPhysicalDeviceFeatures2");
    next_external = (PFN_vkGetPhysicalDeviceExternalBufferProperties)next(
        instance, "vkGetPhysicalDeviceExternalBufferProperties");
    next_extensions =
        (PFN_vkEnumerateDeviceExtensionProperties)next(instance, "vkEnumerateDeviceExtensionProperties");
}

static void note_name(const char *name)
{
    mock.ray_tracing_seen +=
        strstr(name, "_ray_") || strstr(name, "acceleration") || strstr(name, "micromap");
}

/* The structs of acceleration structures, ray pipelines, queries, their maintenance, position fetch and
 * reordering, and of VK_NV_ray_tracing, by their extension numbers. */
static void note_chain(const VkBaseInStructure *link)
{
    for (; link; link = link->pNext) {
        const uint32_t extension = (uint32_t)link->sType / 1000 - 1000000;
        mock.ray_tracing_seen += extension == 150 || extension == 347 || extension == 348 ||
                                 extension == 386 || extension == 481 || extension == 490 ||
                                 extension == 581 || extension == 165;
        if (link->sType == FUTURE_TYPE)
            mock.future = *(const FutureFeatures *)link;
    }
}

static void set_inherited_conditions(const void *chain, VkBool32 value)
{
    for (VkBaseOutStructure *link = (void *)chain; link && mock.inherits_conditions; link = link->pNext)
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT)
            ((VkPhysicalDeviceConditionalRenderingFeaturesEXT *)link)->inheritedConditionalRendering = value;
}

void mock_note_device(const VkDeviceCreateInfo *info)
{
    set_inherited_conditions(info->pNext, VK_FALSE);
    note_chain(info->pNext);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        note_name(info->ppEnabledExtensionNames[i]);
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    next_properties(physical, properties);
    properties->apiVersion = mock.api_version ? mock.api_version : properties->apiVersion;
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    note_chain(properties->pNext);
    next_properties2(physical, properties);
    GetPhysicalDeviceProperties(physical, &properties->properties);
    for (VkBaseOutStructure *link = properties->pNext; link && mock.max_subgroup_size; link = link->pNext) {
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)
            ((VkPhysicalDeviceSubgroupProperties *)link)->subgroupSize = mock.subgroup_size;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) {
            VkPhysicalDeviceSubgroupSizeControlProperties *control = (void *)link;
            control->minSubgroupSize = mock.min_subgroup_size;
            control->maxSubgroupSize = mock.max_subgroup_size;
            control->requiredSubgroupSizeStages = mock.cannot_require_size ? 0 : VK_SHADER_STAGE_COMPUTE_BIT;
        }
    }
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    note_chain(features->pNext);
    next_features2(physical, features);
    set_inherited_conditions(features->pNext, VK_TRUE);
    features->features.shaderFloat64 &= !getenv("COPPICE_TEST_NO_FLOAT64");
}

static void GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice physical,
                                                      const VkPhysicalDeviceExternalBufferInfo *info,
                                                      VkExternalBufferProperties *properties)
{
    next_external(physical, info, properties);
    if (mock.shares_no_addresses && info->usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)
        properties->externalMemoryProperties.externalMemoryFeatures = 0;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *extensions)
{
    const uint32_t capacity = *count;
    const VkResult result = next_extensions(physical, layer, count, extensions);
    if (layer || result != VK_SUCCESS)
        return result;
    if (extensions && *count == capacity)
        return VK_INCOMPLETE;
    if (extensions)
        extensions[*count] = (VkExtensionProperties){FUTURE_EXTENSION, 1};
    ++*count;
    return result;
}

static void note_code(const VkShaderModuleCreateInfo *info)
{
    uses_subgroups = reconverges = false;
    for (const uint32_t *at = info->pCode + 5; (*at & SpvOpCodeMask) != SpvOpFunction;
         at += *at >> SpvWordCountShift) {
        const uint32_t opcode = *at & SpvOpCodeMask;
        uses_subgroups |= opcode == SpvOpCapability && at[1] == SpvCapabilityGroupNonUniform;
        mock.shared_variables +=
            !uses_subgroups && opcode == SpvOpVariable && at[3] == SpvStorageClassWorkgroup;
        if (opcode == SpvOpExtension) {
            note_name((const char *)&at[1]);
            reconverges |= strstr((const char *)&at[1], "reconvergence") ||
                           strstr((const char *)&at[1], "uniform_control");
        }
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL CreateShaderModule(VkDevice device,
                                                         const VkShaderModuleCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkShaderModule *module)
{
    note_code(info);
    return NEXT(device, CreateShaderModule)(device, info, allocator, module);
}

/* Of one graph, whose stages have their code inline. lavapipe 26 lists the extension without its functions.
 */
static VKAPI_ATTR VkResult VKAPI_CALL
CreateExecutionGraphPipelinesAMDX(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkExecutionGraphPipelineCreateInfoAMDX *info,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    (void)device, (void)cache, (void)count, (void)allocator;
    for (mock.graph_nodes = 0; mock.graph_nodes < info->stageCount; mock.graph_nodes++)
        note_code(info->pStages[mock.graph_nodes].pNext);
    *pipeline = VK_NULL_HANDLE;
    return VK_SUCCESS;
}

/* Whether it requires full subgroups, of the size that its specialization constant 1 assumes. */
static bool requires_subgroup_size(const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = stage->pNext;
    if (!required || !(stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) ||
        (stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT))
        return false;
    mock.required_size = required->requiredSubgroupSize;
    const uint32_t *constants = stage->pSpecializationInfo->pData;
    return required->requiredSubgroupSize == constants[1] && constants[0] % constants[1] == 0;
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    if (uses_subgroups && !infos->stage.pSpecializationInfo) { /* a linked shader, which assumes no size */
        const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required = infos->stage.pNext;
        mock.linked_size =
            required && required->sType ==
                            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO
                ? required->requiredSubgroupSize
                : 0;
    } else if (uses_subgroups && !requires_subgroup_size(&infos->stage) &&
               mock.min_subgroup_size != mock.max_subgroup_size) {
        mock.kernels_refused++;
        return VK_ERROR_UNKNOWN;
    }
    const VkResult result =
        NEXT(device, CreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
    mock.cached_pipelines += cache != VK_NULL_HANDLE;
    mock.kernels_that_reconverge += uses_subgroups && reconverges;
    mock.kernels += uses_subgroups;
    return result;
}

static VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkPipelineCache *cache)
{
    mock.cache_data_size = info->initialDataSize;
    return NEXT(device, CreatePipelineCache)(device, info, allocator, cache);
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    if (info->usage & VK_BUFFER_USAGE_VERTEX_BUFFER_BIT)
        mock.vertex_buffer_usage = info->usage;
    mock.ray_tracing_seen += (info->usage & VK_BUFFER_USAGE_RAY_TRACING_BIT_NV) != 0;
    return NEXT(device, CreateBuffer)(device, info, allocator, buffer);
}

PFN_vkVoidFunction mock_device_function(VkDevice device, const char *name)
{
    RETURN_IF_NAMED(CreateBuffer)
    RETURN_IF_NAMED(CreateShaderModule)
    RETURN_IF_NAMED(CreateComputePipelines)
    RETURN_IF_NAMED(CreateExecutionGraphPipelinesAMDX)
    RETURN_IF_NAMED(CreatePipelineCache)
    PFN_vkVoidFunction noted = mock.notes_address_commands ? mock_address_command(name) : NULL;
    return noted ? noted : next_device_function(device, name);
}

PFN_vkVoidFunction mock_instance_function(const char *name)
{
    RETURN_IF_NAMED(GetPhysicalDeviceProperties)
    RETURN_IF_NAMED(GetPhysicalDeviceProperties2)
    RETURN_IF_NAMED(GetPhysicalDeviceFeatures2)
    RETURN_IF_NAMED(GetPhysicalDeviceExternalBufferProperties)
    RETURN_IF_NAMED(EnumerateDeviceExtensionProperties)
    return NULL;
}
