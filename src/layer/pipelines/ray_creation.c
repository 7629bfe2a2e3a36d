/* Creates ray tracing pipelines. A library prepares and keeps its shaders, and any other has them linked into
 * one compute pipeline. */
#include "layer/pipelines/ray_creation.h"

#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/debugging/shader_dump.h"
#include "layer/objects/deferred_operation.h"
#include "layer/pipelines/linked_mappings.h"
#include "layer/pipelines/ray_gathering.h"
#include "os/clock.h"

#include <string.h>

/* Those that mean the same for a compute pipeline. */
#define COMPUTE_FLAGS                                                                                        \
    (VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |           \
     VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR |                                           \
     VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT |                                              \
     VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT | VK_PIPELINE_CREATE_2_64_BIT_INDEXING_BIT_EXT)

/* The making of one pipeline. */
typedef struct Creation {
    const Device *device;
    VkPipelineCache cache;
    const VkAllocationCallbacks *allocator;
    const VkRayTracingPipelineCreateInfoKHR *info;
    VkFlags64 flags;
    uint32_t subgroup_size;                               /* that its linked shader requires, or 0 */
    const LinkedMappings *mappings;                       /* with descriptor heaps, while it is compiled */
    const VkPipelineCreationFeedbackCreateInfo *feedback; /* or NULL */
    VkPipelineCreationFeedback driver_feedback;
} Creation;

static VkFlags64 flags_of(const VkRayTracingPipelineCreateInfoKHR *info)
{
    const VkPipelineCreateFlags2CreateInfoKHR *flags2 =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    const VkFlags64 flags = flags2 ? flags2->flags : info->flags;
    /* A binary must give a pipeline, though ours is compiled again. */
    return ray_pipeline_binaries(info)
               ? flags & ~(VkFlags64)VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
               : flags;
}

static SpirvRayShader *list_shaders(Arena *arena, const RayPipeline *pipeline, uint32_t count)
{
    SpirvRayShader *shaders = arena_allocate(arena, count * sizeof *shaders);
    for (uint32_t i = 0; shaders && i < count; i++)
        shaders[i] = pipeline->shaders[i]->spirv;
    return shaders;
}

static VkResult report_linking(const Device *device, SpirvStatus status, const SpirvResult *result)
{
    if (status == SPIRV_REFUSED) {
        instance_log(device->instance, COPPICE_LOG_ERROR, "cannot link a ray tracing pipeline: %s",
                     result->error);
        return VK_ERROR_INVALID_SHADER_NV;
    }
    return status == SPIRV_LOWERED ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* Those of the libraries that it includes are prepared already. */
static VkResult prepare_library(const Creation *creation, const RayPipeline *library)
{
    const Device *device = creation->device;
    const uint32_t count = creation->info->stageCount;
    const SpirvHeaps heaps = library->uses_heaps ? linked_heap_strides(device) : (SpirvHeaps){0};
    Arena arena;
    arena_begin(&arena, &device->allocator);
    SpirvRayShader *shaders = list_shaders(&arena, library, count);
    SpirvResult result;
    const SpirvStatus status =
        shaders ? spirv_prepare_ray_shaders(shaders, count, library->uses_heaps ? &heaps : NULL,
                                            host_callbacks(&device->allocator), &result)
                : SPIRV_OUT_OF_MEMORY;
    for (uint32_t i = 0; shaders && i < count; i++)
        library->shaders[i]->spirv.prepared = shaders[i].prepared;
    arena_end(&arena);
    return report_linking(device, status, &result);
}

static VkResult link_shaders(const Creation *creation, const RayPipeline *pipeline,
                             const VkAllocationCallbacks *allocator, SpirvResult *linked)
{
    Arena arena;
    arena_begin(&arena, allocator);
    const SpirvRayShader *shaders = list_shaders(&arena, pipeline, pipeline->shader_count);
    const bool reconverges =
        creation->device->physical->kernel_features & COPPICE_DEVICE_UNIFORM_CONTROL_FLOW;
    const SpirvRayPipeline input = {
        .shaders = shaders,
        .shader_count = pipeline->shader_count,
        .hit_groups = pipeline->hit_groups,
        .hit_group_count = pipeline->hit_group_count,
        .max_recursion_depth = creation->info->maxPipelineRayRecursionDepth,
        .skips_triangles = creation->flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR,
        .skips_aabbs = creation->flags & VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR,
        .heaps = creation->mappings ? &creation->mappings->for_linker : NULL,
        .form = creation->device->physical->spirv_form,
        .has_uniform_control_flow = reconverges,
        .steals_work = is_chosen(creation->device->instance->settings.work_stealing, reconverges),
        .max_subgroup_size =
            creation->subgroup_size ? creation->subgroup_size : creation->device->physical->max_subgroup_size,
    };
    const SpirvStatus status =
        shaders ? spirv_link_ray_pipeline(&input, host_callbacks(allocator), linked) : SPIRV_OUT_OF_MEMORY;
    arena_end(&arena);
    return report_linking(creation->device, status, linked);
}

/* Only then may it nest callables more than two deep. */
static bool has_dynamic_stack_size(const VkRayTracingPipelineCreateInfoKHR *info)
{
    const VkPipelineDynamicStateCreateInfo *dynamic = info->pDynamicState;
    for (uint32_t i = 0; dynamic && i < dynamic->dynamicStateCount; i++)
        if (dynamic->pDynamicStates[i] == VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR)
            return true;
    return false;
}

static VkResult create_linked_module(const Creation *creation, const RayPipeline *pipeline,
                                     VkShaderModule *module)
{
    const Device *device = creation->device;
    const VkAllocationCallbacks allocator = host_allocator(creation->allocator, &device->allocator);
    SpirvResult linked = {0};
    VkResult result = link_shaders(creation, pipeline, &allocator, &linked);
    if (result != VK_SUCCESS)
        return result;
    if (linked.reduced_callable_depth && has_dynamic_stack_size(creation->info))
        instance_log(device->instance, COPPICE_LOG_WARNING,
                     "a ray tracing pipeline's callable shaders keep so much across their calls that they "
                     "nest only %u deep, whatever its stack size; deeper calls run nothing",
                     linked.reduced_callable_depth);
    const SpirvWords code = {linked.words, linked.count};
    shader_dump(device->instance, code, ".linked.spv", code);
    const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = code.count * sizeof *code.words,
                                           .pCode = code.words};
    result = device->next.CreateShaderModule(device->handle, &info, creation->allocator, module);
    spirv_result_free(&linked, host_callbacks(&allocator));
    return result;
}

/* Each struct is chained only if the application used it, and so has enabled its extension. */
static VkResult create_compute_pipeline(Creation *creation, const RayPipeline *pipeline,
                                        VkShaderModule module, VkPipeline *handle)
{
    const VkFlags64 flags = (creation->flags & COMPUTE_FLAGS) |
                            (creation->mappings ? VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT : 0);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = (VkPipelineCreateFlags)flags,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = creation->mappings ? &creation->mappings->for_driver : NULL,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main"},
        .layout = pipeline->layout ? pipeline->layout->handle : VK_NULL_HANDLE,
    };
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, (void *)info.stage.pNext,
        creation->subgroup_size};
    if (creation->subgroup_size)
        info.stage.pNext = &subgroups;

    const VkPipelineCreateFlags2CreateInfoKHR flags2 = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, NULL, flags};
    if (flags != info.flags)
        info.pNext = &flags2;

    VkPipelineRobustnessCreateInfoEXT robustness = pipeline->robustness;
    robustness.sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
    robustness.pNext = info.pNext;
    if (robustness.storageBuffers || robustness.uniformBuffers || robustness.images)
        info.pNext = &robustness;

    VkPipelineCreationFeedback stage_feedback;
    const VkPipelineCreationFeedbackCreateInfo feedback = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO, info.pNext, &creation->driver_feedback, 1,
        &stage_feedback};
    if (creation->feedback)
        info.pNext = &feedback;
    return creation->device->next.CreateComputePipelines(creation->device->handle, creation->cache, 1, &info,
                                                         creation->allocator, handle);
}

static VkResult find_layout_or_mappings(Arena *arena, Creation *creation, RayPipeline *pipeline)
{
    const Device *device = creation->device;
    if (pipeline->uses_heaps) {
        creation->mappings = linked_mappings_create(arena, device, pipeline);
        return creation->mappings ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    pipeline->layout = shadow_layout_of(device, creation->info->layout);
    if (!pipeline->layout) {
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     "cannot create a ray tracing pipeline: it has no layout");
        return VK_ERROR_UNKNOWN;
    }
    pipeline->layout->references++;
    return VK_SUCCESS;
}

/* Work stealing's subgroup operations would get Intel's 32 lanes, which are slow to compile for
 * (docs/devices.md). Shaders with operations of their own are promised the size that the device reports. */
static uint32_t choose_subgroup_size(const PhysicalDevice *physical, const RayPipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        if (spirv_uses_subgroups(pipeline->shaders[i]->spirv.code))
            return 0;
    return physical->narrow_subgroup_size;
}

static VkResult compile(Creation *creation, RayPipeline *pipeline, VkPipeline *handle)
{
    const Device *device = creation->device;
    Arena arena;
    arena_begin(&arena, &device->allocator);
    creation->subgroup_size = choose_subgroup_size(device->physical, pipeline);
    VkShaderModule module;
    VkResult result = find_layout_or_mappings(&arena, creation, pipeline);
    if (result == VK_SUCCESS)
        result = create_linked_module(creation, pipeline, &module);
    if (result == VK_SUCCESS) {
        result = create_compute_pipeline(creation, pipeline, module, handle);
        if (result < 0 && result != VK_ERROR_OUT_OF_HOST_MEMORY)
            instance_log(
                device->instance, COPPICE_LOG_ERROR,
                "cannot create a ray tracing pipeline: the driver refused its linked shader with error %d. "
                "It may need too much private memory, which grows with payloads and recursion depth",
                (int)result);
        device->next.DestroyShaderModule(device->handle, module, creation->allocator);
    }
    ray_pipeline_release_shaders(device, pipeline);
    arena_end(&arena);
    return result;
}

/* A handle depends on its shaders alone, so a replayed one is the same, or else cannot be had. */
static VkResult check_replayed_handles(const Creation *creation, const RayPipeline *pipeline)
{
    if (!(creation->flags & VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR))
        return VK_SUCCESS;
    for (uint32_t i = 0; i < creation->info->groupCount; i++) {
        const void *captured = creation->info->pGroups[i].pShaderGroupCaptureReplayHandle;
        if (captured && memcmp(captured, &pipeline->groups[i], sizeof(GroupHandle)) != 0) {
            instance_log(creation->device->instance, COPPICE_LOG_ERROR,
                         "cannot replay the handle of group %u: it was captured with other shaders", i);
            return VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS;
        }
    }
    return VK_SUCCESS;
}

static VkResult create_pipeline(Creation *creation, VkPipeline *created)
{
    const Device *device = creation->device;
    RayPipeline *pipeline;
    VkResult result = ray_pipeline_gather(device, creation->info, creation->allocator, &pipeline);
    if (result != VK_SUCCESS)
        return result;
    pipeline->is_library = creation->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    pipeline->uses_heaps |= (creation->flags & VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT) != 0;
    if (creation->flags & VK_PIPELINE_CREATE_DEFER_COMPILE_BIT_NV)
        pipeline->deferred_count = creation->info->stageCount;
    VkPipeline handle = (VkPipeline)(uintptr_t)pipeline;
    result = check_replayed_handles(creation, pipeline);
    if (result == VK_SUCCESS && creation->flags & VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR) {
        pipeline->captured = ray_binary_capture(device, creation->info->stageCount, pipeline->shaders);
        result = pipeline->captured ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result == VK_SUCCESS)
        result =
            pipeline->is_library ? prepare_library(creation, pipeline) : compile(creation, pipeline, &handle);
    if (result == VK_SUCCESS) {
        result = handle_table_add(device->ray_pipelines, (uint64_t)handle, &pipeline->entry);
        if (result != VK_SUCCESS && !pipeline->is_library)
            device->next.DestroyPipeline(device->handle, handle, creation->allocator);
    }
    if (result == VK_SUCCESS)
        *created = handle;
    else
        ray_pipeline_free(device, creation->allocator, pipeline);
    return result;
}

/* The stages are compiled as one, so none has feedback of its own. */
static void write_feedback(const Creation *creation, VkResult result, double seconds)
{
    const VkPipelineCreationFeedbackCreateInfo *feedback = creation->feedback;
    for (uint32_t i = 0; i < feedback->pipelineStageCreationFeedbackCount; i++)
        feedback->pPipelineStageCreationFeedbacks[i] = (VkPipelineCreationFeedback){0};
    const VkFlags valid = VK_PIPELINE_CREATION_FEEDBACK_VALID_BIT;
    *feedback->pPipelineCreationFeedback = (VkPipelineCreationFeedback){
        .flags = result == VK_SUCCESS ? creation->driver_feedback.flags | valid : 0,
        .duration = (uint64_t)(1e9 * seconds),
    };
}

VKAPI_ATTR VkResult VKAPI_CALL create_ray_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
                                                    VkPipelineCache cache, uint32_t count,
                                                    const VkRayTracingPipelineCreateInfoKHR *infos,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkPipeline *pipelines)
{
    memset(pipelines, 0, count * sizeof(VkPipeline));
    VkResult overall = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        Creation creation = {
            .device = device_of(handle),
            .cache = cache,
            .allocator = allocator,
            .info = &infos[i],
            .flags = flags_of(&infos[i]),
            .feedback = chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO),
        };
        const double start = os_clock_seconds();
        const VkResult result = create_pipeline(&creation, &pipelines[i]);
        if (creation.feedback)
            write_feedback(&creation, result, os_clock_seconds() - start);
        if (result == VK_SUCCESS)
            continue;
        /* An error outranks VK_PIPELINE_COMPILE_REQUIRED. */
        overall = overall < 0 ? overall : result;
        if (creation.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            break;
    }
    return overall == VK_SUCCESS ? deferred_operation_succeed(device_of(handle), operation) : overall;
}

const Hook ray_creation_hooks[] = {
    HOOK(vkCreateRayTracingPipelinesKHR, create_ray_pipelines),
    {0},
};
