/* A device's metakernels and pipelines, each made when it is first needed. */
#include "accel/runtime.h"

enum {
    MAX_SUBGROUPS_PER_WORKGROUP = 8
};

static void *allocate(void *device, size_t size)
{
    return accel_allocate(device, size);
}

static void release(void *device, void *memory)
{
    accel_free(device, memory);
}

GrlContext accel_context(CoppiceDevice *device)
{
    return (GrlContext){.allocator = {allocate, release, device}};
}

VkResult accel_context_result(const CoppiceDevice *device, const GrlContext *context)
{
    if (!context->failed)
        return VK_SUCCESS;
    if (context->out_of_memory)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    accel_log(device, COPPICE_LOG_ERROR, "%s", context->error);
    return VK_ERROR_UNKNOWN;
}

VkResult accel_get_program(CoppiceDevice *device, const GrlProgram **program)
{
    pthread_mutex_lock(&device->kernel_lock);
    if (!device->program) {
        grl_release(&device->context);
        device->context = accel_context(device);
        device->program = grl_load(&device->context, device->library);
    }
    *program = device->program;
    VkResult result = accel_context_result(device, &device->context);
    pthread_mutex_unlock(&device->kernel_lock);
    return result;
}

/* The kernel's own choice, as a whole number of subgroups that the device allows. */
static uint32_t group_size(const AccelProperties *properties, const GrlKernel *kernel)
{
    const VkPhysicalDeviceLimits *limits = &properties->core.limits;
    uint32_t subgroup = properties->subgroup.subgroupSize;
    if (properties->quirks & ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP)
        return subgroup;
    const uint32_t ceilings[] = {MAX_SUBGROUPS_PER_WORKGROUP * subgroup, limits->maxComputeWorkGroupSize[0],
                                 limits->maxComputeWorkGroupInvocations};
    uint32_t size = kernel->group_size;
    for (size_t i = 0; i < sizeof ceilings / sizeof *ceilings; i++)
        size = size < ceilings[i] ? size : ceilings[i];
    return size < subgroup ? subgroup : size - size % subgroup;
}

static VkResult create_pipeline(CoppiceDevice *device, const GrlKernel *kernel)
{
    VkShaderModuleCreateInfo module_info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = kernel->spirv->size,
        .pCode = kernel->spirv->bytes,
    };
    VkShaderModule module;
    VkResult result =
        device->vk.CreateShaderModule(device->info.device, &module_info, device->info.allocator, &module);
    if (result != VK_SUCCESS)
        return result;

    const uint32_t values[] = {group_size(&device->properties, kernel),
                               device->properties.subgroup.subgroupSize};
    const VkSpecializationMapEntry entries[] = {
        {GRL_GROUP_SIZE_ID, 0, sizeof *values},
        {GRL_SUBGROUP_SIZE_ID, sizeof *values, sizeof *values},
    };
    VkSpecializationInfo specialization = {2, entries, sizeof values, values};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.module = module,
        .stage.pName = "main",
        .stage.pSpecializationInfo = &specialization,
        .layout = device->layout,
    };
    VkPipeline pipeline;
    result = device->vk.CreateComputePipelines(device->info.device, VK_NULL_HANDLE, 1, &info,
                                               device->info.allocator, &pipeline);
    if (result == VK_SUCCESS)
        device->pipelines[kernel->index] = pipeline;
    device->vk.DestroyShaderModule(device->info.device, module, device->info.allocator);
    return result;
}

VkResult accel_get_pipeline(CoppiceDevice *device, const GrlKernel *kernel, VkPipeline *pipeline)
{
    pthread_mutex_lock(&device->kernel_lock);
    VkResult result = device->pipelines[kernel->index] ? VK_SUCCESS : create_pipeline(device, kernel);
    *pipeline = device->pipelines[kernel->index];
    pthread_mutex_unlock(&device->kernel_lock);
    if (result != VK_SUCCESS)
        accel_log(device, COPPICE_LOG_ERROR, "compiling %s failed with VkResult %d", kernel->spirv->name,
                  result);
    return result;
}
