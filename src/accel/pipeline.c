/* Compiles one kernel, asking the driver for all that the kernel assumes of subgroups. */
#include "accel/runtime.h"

#include "shared/records.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    /* Bounds the shared memory of kernels that keep an array for each subgroup, such as sort/scatter.comp.
     * Untuned. */
    MAX_SUBGROUPS_PER_WORKGROUP = 8,
    /* Newer than the oldest SPIR-V headers that we build with. */
    EXECUTION_MODE_MAXIMALLY_RECONVERGES = 6023,
};

/* An execution mode under which a subgroup reconverges after a divergent branch. */
typedef struct Reconvergence {
    uint32_t flag;
    uint32_t execution_mode;
    char extension[40]; /* Padded with zeroes, as SPIR-V's strings are. */
} Reconvergence;

/* The kernels need only the first, which validation layers have known for longer. */
static const Reconvergence reconvergences[] = {
    {COPPICE_DEVICE_UNIFORM_CONTROL_FLOW, SpvExecutionModeSubgroupUniformControlFlowKHR,
     "SPV_KHR_subgroup_uniform_control_flow"},
    {COPPICE_DEVICE_MAXIMAL_RECONVERGENCE, EXECUTION_MODE_MAXIMALLY_RECONVERGES,
     "SPV_KHR_maximal_reconvergence"},
};

/* The kernel's own choice, as a whole number of subgroups that the device allows. */
static uint32_t group_size(const CoppiceDevice *device, const GrlKernel *kernel)
{
    const AccelProperties *properties = &device->properties;
    const uint32_t subgroup = device->subgroups.size;
    if (properties->quirks & ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP)
        return subgroup;
    uint32_t subgroups = MAX_SUBGROUPS_PER_WORKGROUP;
    while (device->subgroups.require_size &&
           subgroups > properties->size_control.maxComputeWorkgroupSubgroups)
        subgroups /= 2;
    const uint32_t ceilings[] = {subgroups * subgroup, properties->core.limits.maxComputeWorkGroupSize[0],
                                 properties->core.limits.maxComputeWorkGroupInvocations};
    uint32_t size = kernel->group_size;
    for (size_t i = 0; i < sizeof ceilings / sizeof *ceilings; i++)
        size = size < ceilings[i] ? size : ceilings[i];
    return size < subgroup ? subgroup : size - size % subgroup;
}

static uint32_t *append(uint32_t *end, const void *words, size_t count)
{
    return (uint32_t *)memcpy(end, words, count * sizeof *end) + count;
}

/* Copies a kernel's SPIR-V with an OpExtension and an OpExecutionMode inserted. Returns the copy's end. */
static uint32_t *declare_reconvergence(uint32_t *end, const GrlKernel *kernel, const Reconvergence *declared)
{
    const uint32_t *words = kernel->spirv.bytes;
    const size_t extensions = kernel->extension_offset, modes = kernel->execution_mode_offset;
    const uint32_t name_words = (uint32_t)(strlen(declared->extension) / sizeof *words) + 1;
    const uint32_t mode[] = {(3u << SpvWordCountShift) | SpvOpExecutionMode, kernel->entry_point,
                             declared->execution_mode};

    end = append(end, words, extensions);
    *end++ = ((1 + name_words) << SpvWordCountShift) | SpvOpExtension;
    end = append(end, declared->extension, name_words);
    end = append(end, words + extensions, modes - extensions);
    end = append(end, mode, sizeof mode / sizeof *mode);
    return append(end, words + modes, kernel->spirv.size / sizeof *words - modes);
}

static VkResult create_module(const CoppiceDevice *device, const GrlKernel *kernel, VkShaderModule *module)
{
    const GrlFile *spirv = &kernel->spirv;
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = spirv->size,
        .pCode = spirv->bytes,
    };
    uint32_t *copy = NULL;
    for (size_t i = 0; i < sizeof reconvergences / sizeof *reconvergences && !copy; i++) {
        const Reconvergence *declared = &reconvergences[i];
        if (!(device->info.flags & declared->flag))
            continue;
        info.pCode = copy =
            accel_allocate(device, spirv->size + sizeof declared->extension + 4 * sizeof *copy);
        if (!copy)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        info.codeSize = (size_t)(declare_reconvergence(copy, kernel, declared) - copy) * sizeof *copy;
    }
    const VkResult result =
        device->vk.CreateShaderModule(device->info.device, &info, device->info.allocator, module);
    if (copy)
        accel_free(device, copy);
    return accel_check(device, "vkCreateShaderModule", result);
}

VkResult accel_create_pipeline(const CoppiceDevice *device, const GrlKernel *kernel, VkPipeline *pipeline)
{
    VkShaderModule module;
    VkResult result = create_module(device, kernel, &module);
    if (result != VK_SUCCESS)
        return result;

    const uint32_t values[] = {group_size(device, kernel), device->subgroups.size,
                               (device->properties.quirks & ACCEL_QUIRK_SERIAL_MEMORY) != 0};
    const VkSpecializationMapEntry entries[] = {
        {GRL_GROUP_SIZE_ID, 0, sizeof *values},
        {GRL_SUBGROUP_SIZE_ID, sizeof *values, sizeof *values},
        {SERIAL_MEMORY_ID, 2 * sizeof *values, sizeof *values},
    };
    const VkSpecializationInfo specialization = {sizeof entries / sizeof *entries, entries, sizeof values,
                                                 values};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = device->subgroups.size,
    };
    /* The register kernel is one invocation, and assumes nothing. */
    const AccelSubgroups asked = kernel->group_size ? device->subgroups : (AccelSubgroups){0};
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage.pNext = asked.require_size ? &required : NULL,
        .stage.flags = asked.require_full ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0u,
        .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
        .stage.module = module,
        .stage.pName = "main",
        .stage.pSpecializationInfo = &specialization,
        .layout = device->layout,
    };
    const AccelCacheSource *source = &device->cache_source;
    VkPipelineCache cache = source->get ? source->get(source->user) : device->info.pipeline_cache;
    result = device->vk.CreateComputePipelines(device->info.device, cache, 1, &info, device->info.allocator,
                                               pipeline);
    device->vk.DestroyShaderModule(device->info.device, module, device->info.allocator);
    if (result != VK_SUCCESS)
        accel_log(device, COPPICE_LOG_ERROR, "compiling %s failed with VkResult %d", kernel->spirv.name,
                  result);
    return result;
}
