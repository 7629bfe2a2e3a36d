#include "ray_mock.h"

#include "layer/core/chain.h"
#include "layer/core/log.h"
#include "layer/objects/private_data_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const void *loader_table = &loader_table;
static Instance instance = {.messengers_lock = OS_MUTEX_INIT};
static PhysicalDevice physical;
Device device;
VkPipelineLayout layout;
struct Mock mock;

/* NOLINTBEGIN(misc-unused-parameters, bugprone-reserved-identifier): the signatures are not ours. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static void *mock_allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    if (--mock.countdown == 0)
        return NULL;
    mock.live++;
    return malloc(size);
}

static void *mock_reallocate(void *user, void *memory, size_t size, size_t alignment,
                             VkSystemAllocationScope scope)
{
    return memory ? realloc(memory, size) : mock_allocate(user, size, alignment, scope);
}

static void mock_free(void *user, void *memory)
{
    mock.live -= memory != NULL;
    free(memory);
}

VkResult create_object(void *handle)
{
    const uint64_t address = (uintptr_t)mock_allocate(NULL, 1, 1, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    memcpy(handle, &address, sizeof address);
    return address ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

#define DEFINE_DESTROY(name, Handle)                                                                         \
    static void name(VkDevice handle, Handle object, const VkAllocationCallbacks *allocator)                 \
    {                                                                                                        \
        mock_free(NULL, (void *)(uintptr_t)object);                                                          \
    }
DEFINE_DESTROY(mock_destroy_layout, VkPipelineLayout)
DEFINE_DESTROY(mock_destroy_binary, VkPipelineBinaryKHR)
DEFINE_DESTROY(mock_destroy_module, VkShaderModule)
DEFINE_DESTROY(mock_destroy_pipeline, VkPipeline)

static VkResult mock_layout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkPipelineLayout *created)
{
    mock.ranges[0] = mock.ranges[1];
    mock.ranges[1] = info->pushConstantRangeCount ? info->pPushConstantRanges[0] : (VkPushConstantRange){0};
    return create_object(created);
}

static VkResult mock_module(VkDevice handle, const VkShaderModuleCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    return create_object(module);
}

/* Its cache is always cold. */
static VkResult mock_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    assert_true(cache == CACHE && count == 1 && info->layout != layout);
    const VkPipelineCreateFlags2CreateInfoKHR *flags2 =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    mock.flags = flags2 ? flags2->flags : info->flags;
    const VkPipelineRobustnessCreateInfoEXT *robustness =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    mock.robustness = robustness ? *robustness : (VkPipelineRobustnessCreateInfoEXT){0};
    *pipeline = VK_NULL_HANDLE;
    if (mock.refusal)
        return mock.refusal;
    return mock.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
               ? VK_PIPELINE_COMPILE_REQUIRED
               : create_object(pipeline);
}

SpirvStatus __wrap_spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline,
                                           const VkAllocationCallbacks *allocator, SpirvResult *result);
SpirvStatus __wrap_spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline,
                                           const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    mock.links++;
    mock.linked = *pipeline;
    for (uint32_t i = 0; i < pipeline->shader_count && i < COUNT_OF(mock.hashes); i++) {
        mock.hashes[i] = pipeline->shaders[i].hash;
        mock.preparations += !pipeline->shaders[i].prepared;
        if (strcmp(pipeline->shaders[i].entry_point, "missing") == 0) {
            *result = (SpirvResult){.error = "the cause"};
            return SPIRV_REFUSED;
        }
    }
    for (uint32_t i = 0; i < pipeline->hit_group_count && i < COUNT_OF(mock.hit_groups); i++)
        mock.hit_groups[i] = pipeline->hit_groups[i];
    *result =
        (SpirvResult){.words = host_allocate(allocator, 4, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT), .count = 1};
    return result->words ? SPIRV_LOWERED : SPIRV_OUT_OF_MEMORY;
}

SpirvStatus __wrap_spirv_prepare_ray_shaders(SpirvRayShader *shaders, uint32_t count, const SpirvHeaps *heaps,
                                             const VkAllocationCallbacks *allocator, SpirvResult *result);
SpirvStatus __wrap_spirv_prepare_ray_shaders(SpirvRayShader *shaders, uint32_t count, const SpirvHeaps *heaps,
                                             const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    *result = (SpirvResult){.error = "the cause"};
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(shaders[i].entry_point, "missing") == 0)
            return SPIRV_REFUSED;
        mock.preparations++;
        shaders[i].prepared = host_allocate(allocator, 1, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
        if (!shaders[i].prepared)
            return SPIRV_OUT_OF_MEMORY;
    }
    return SPIRV_LOWERED;
}

/* Its keys and identifiers are the length of the code that it gets. */
static VkResult mock_key(VkDevice handle, const VkPipelineCreateInfoKHR *info, VkPipelineBinaryKeyKHR *key)
{
    const VkComputePipelineCreateInfo *compute = info ? info->pNext : NULL;
    *key = (VkPipelineBinaryKeyKHR){
        .keySize = compute ? ((const VkShaderModuleCreateInfo *)compute->stage.pNext)->codeSize : 8};
    return VK_SUCCESS;
}

static void mock_identifier(VkDevice handle, const VkShaderModuleCreateInfo *info,
                            VkShaderModuleIdentifierEXT *identifier)
{
    identifier->identifierSize = info->codeSize;
}

static VkResult mock_binaries(VkDevice handle, const VkPipelineBinaryCreateInfoKHR *info,
                              const VkAllocationCallbacks *allocator, VkPipelineBinaryHandlesInfoKHR *created)
{
    assert_true(info->pKeysAndDataInfo->binaryCount == 1 &&
                !is_ray_binary_data(*info->pKeysAndDataInfo->pPipelineBinaryData));
    return create_object(created->pPipelineBinaries);
}

static VkBool32 note_error(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                           VkDebugUtilsMessageTypeFlagsEXT type,
                           const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    mock.errors++;
    snprintf(mock.message, sizeof mock.message, "%s", data->pMessage);
    return VK_FALSE;
}

/* NOLINTEND(misc-unused-parameters, bugprone-reserved-identifier) */

int register_device(void **state)
{
    (void)state;
    static Messenger messenger = {.info = {.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                           .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
                                           .pfnUserCallback = note_error}};
    log_add_messenger(&instance, &messenger);
    device = (Device){.handle = DEVICE,
                      .instance = &instance,
                      .physical = &physical,
                      .allocator = {.pfnAllocation = mock_allocate,
                                    .pfnReallocation = mock_reallocate,
                                    .pfnFree = mock_free},
                      .enabled = {.ray_tracing = true, .ray_pipelines = true},
                      .next = {.CreatePipelineLayout = mock_layout,
                               .DestroyPipelineLayout = mock_destroy_layout,
                               .CreateShaderModule = mock_module,
                               .DestroyShaderModule = mock_destroy_module,
                               .CreateComputePipelines = mock_pipelines,
                               .DestroyPipeline = mock_destroy_pipeline,
                               .GetPipelineKey = mock_key,
                               .GetShaderModuleCreateInfoIdentifier = mock_identifier,
                               .CreatePipelineBinaries = mock_binaries,
                               .DestroyPipelineBinary = mock_destroy_binary}};
    return registry_add(&loader_table, &device);
}

VkResult create_layout(uint32_t count, const VkPushConstantRange *ranges, VkPipelineLayout *created)
{
    const VkPipelineLayoutCreateInfo info = {.pushConstantRangeCount = count, .pPushConstantRanges = ranges};
    return CALL(shadow_layout_hooks, vkCreatePipelineLayout)(DEVICE, &info, NULL, created);
}

void destroy_layout(VkPipelineLayout handle)
{
    CALL(shadow_layout_hooks, vkDestroyPipelineLayout)(DEVICE, handle, NULL);
}

int set_up(void **state)
{
    (void)state;
    mock = (struct Mock){0};
    return private_data_init(&device) || ray_modules_init(&device) || shadow_layouts_init(&device) ||
           ray_pipelines_init(&device) || ray_binaries_init(&device) || create_layout(0, NULL, &layout);
}

int tear_down(void **state)
{
    (void)state;
    destroy_layout(layout);
    ray_binaries_finish(&device);
    ray_pipelines_finish(&device);
    shadow_layouts_finish(&device);
    ray_modules_finish(&device);
    private_data_finish(&device);
    assert_int_equal(mock.live, 0);
    return 0;
}

VkResult try_pipelines(uint32_t count, const Info *infos, VkPipeline *pipelines)
{
    return CALL(ray_creation_hooks, vkCreateRayTracingPipelinesKHR)(DEVICE, VK_NULL_HANDLE, CACHE, count,
                                                                    infos, NULL, pipelines);
}

VkPipeline create(Info info, VkPipelineCreateFlags flags, uint32_t count, const VkPipeline *libraries)
{
    info.flags = flags;
    info.pLibraryInfo = &(VkPipelineLibraryCreateInfoKHR){.libraryCount = count, .pLibraries = libraries};
    VkPipeline pipeline;
    assert_int_equal(try_pipelines(1, &info, &pipeline), VK_SUCCESS);
    return pipeline;
}

void destroy(VkPipeline pipeline)
{
    CALL(ray_pipeline_hooks, vkDestroyPipeline)(DEVICE, pipeline, NULL);
}

GroupHandle handle_of(VkPipeline pipeline, uint32_t group)
{
    GroupHandle handle;
    assert_int_equal(CALL(ray_group_hooks, vkGetRayTracingShaderGroupHandlesKHR)(DEVICE, pipeline, group, 1,
                                                                                 sizeof handle, &handle),
                     VK_SUCCESS);
    return handle;
}

void expect_refusal(Info info, VkResult result, const char *cause)
{
    const uint32_t errors = mock.errors;
    VkPipeline pipeline = (VkPipeline)1;
    assert_int_equal(try_pipelines(1, &info, &pipeline), result);
    assert_true(!pipeline && mock.errors == errors + 1);
    assert_non_null(strstr(mock.message, cause));
}
