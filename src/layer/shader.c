/* Every way in which SPIR-V reaches the driver: modules, code inline in a pipeline, and shader objects. */
#include "layer/device.h"
#include "layer/hash.h"
#include "spirv/lower.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static uint64_t fingerprint(SpirvWords code)
{
    return hash_bytes(code.words, code.count * sizeof *code.words);
}

static void dump(Instance *instance, SpirvWords original, const char *ending, SpirvWords code)
{
    const char *folder = instance->settings.shader_dump;
    if (!*folder)
        return;
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "%s", folder, fingerprint(original), ending);
    FILE *file = mkdir(folder, 0777) == 0 || errno == EEXIST ? fopen(path, "wbe") : NULL;
    bool written = file && fwrite(code.words, sizeof *code.words, code.count, file) == code.count;
    if (file && fclose(file) == 0 && written)
        return;
    instance_log(instance, COPPICE_LOG_WARNING, "cannot write %s: %s", path, strerror(errno));
    if (file)
        remove(path);
}

/* If the code has anything to lower, puts the lowered code, in the arena, in its place. */
static VkResult lower(Arena *arena, const Device *device, const uint32_t **words, size_t *size)
{
    const VkAllocationCallbacks *allocator = host_callbacks(arena->allocator);
    const SpirvWords original = {*words, *size / sizeof **words};
    SpirvResult lowered;
    SpirvStatus status = spirv_lower(original, spirv_trace_library(), allocator, &lowered);
    if (status == SPIRV_UNCHANGED)
        return VK_SUCCESS;
    if (status == SPIRV_OUT_OF_MEMORY)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    dump(device->instance, original, ".spv", original);
    if (status == SPIRV_REFUSED) {
        instance_log(device->instance, COPPICE_LOG_ERROR, "cannot lower shader %016" PRIx64 ": %s",
                     fingerprint(original), lowered.error);
        return VK_ERROR_INVALID_SHADER_NV;
    }
    dump(device->instance, original, ".lowered.spv", (SpirvWords){lowered.words, lowered.count});
    *size = lowered.count * sizeof **words;
    *words = arena_copy(arena, lowered.words, *size);
    spirv_result_free(&lowered, allocator);
    return *words ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VkResult create_module(VkDevice handle, const VkShaderModuleCreateInfo *asked,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkShaderModuleCreateInfo info = *asked;
    VkResult result = lower(&arena, device, &info.pCode, &info.codeSize);
    if (result == VK_SUCCESS)
        result = device->next.CreateShaderModule(handle, &info, allocator, module);
    arena_end(&arena);
    return result;
}

static VkResult lower_stage(Arena *arena, const Device *device, VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *given =
        stage->module ? NULL : chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (!given)
        return VK_SUCCESS;
    const uint32_t *words = given->pCode;
    size_t size = given->codeSize;
    const VkResult result = lower(arena, device, &words, &size);
    if (result != VK_SUCCESS || words == given->pCode)
        return result;
    VkShaderModuleCreateInfo *code = chain_edit(arena, stage, given->sType);
    if (!code)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    code->pCode = words;
    code->codeSize = size;
    return VK_SUCCESS;
}

static VkResult create_compute_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                         const VkComputePipelineCreateInfo *asked,
                                         const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkComputePipelineCreateInfo *infos = ARENA_COPY(&arena, asked, count);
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
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const VkGraphicsPipelineLibraryFlagsEXT shaders =
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    return info->pStages && (!parts || parts->flags & shaders);
}

static VkResult lower_stages(Arena *arena, const Device *device, uint32_t count,
                             const VkPipelineShaderStageCreateInfo **given)
{
    VkPipelineShaderStageCreateInfo *stages = ARENA_COPY(arena, *given, count);
    VkResult result = stages ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++)
        result = lower_stage(arena, device, &stages[i]);
    *given = stages;
    return result;
}

/* VK_NV_device_generated_commands gives a pipeline further groups of stages. */
static VkResult lower_graphics_pipeline(Arena *arena, const Device *device,
                                        VkGraphicsPipelineCreateInfo *info)
{
    VkGraphicsPipelineShaderGroupsCreateInfoNV *more =
        chain_edit(arena, info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
    VkGraphicsShaderGroupCreateInfoNV *groups =
        more ? ARENA_COPY(arena, more->pGroups, more->groupCount) : NULL;
    if (arena->failed)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkResult result =
        has_stages(info) ? lower_stages(arena, device, info->stageCount, &info->pStages) : VK_SUCCESS;
    if (!groups)
        return result;
    more->pGroups = groups;
    for (uint32_t i = 0; i < more->groupCount && result == VK_SUCCESS; i++)
        result = lower_stages(arena, device, groups[i].stageCount, &groups[i].pStages);
    return result;
}

static VkResult create_graphics_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                          const VkGraphicsPipelineCreateInfo *asked,
                                          const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkGraphicsPipelineCreateInfo *infos = ARENA_COPY(&arena, asked, count);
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

/* Heads the binary of a shader object. One that was compiled without us, or with another traversal, could
 * not read our structures. Its 16 bytes keep the driver's part aligned. */
typedef struct BinaryTag {
    char name[8];
    uint64_t traversal;
} BinaryTag;

static BinaryTag binary_tag(void)
{
    return (BinaryTag){"coppice", fingerprint(spirv_trace_library())};
}

static VkResult get_shader_binary(VkDevice handle, VkShaderEXT shader, size_t *size, void *data)
{
    const BinaryTag tag = binary_tag();
    const Device *device = device_of(handle);
    size_t own_size = 0;
    VkResult result = device->next.GetShaderBinaryData(handle, shader, &own_size, NULL);
    if (result == VK_SUCCESS && data) {
        if (*size < sizeof tag + own_size) {
            *size = 0;
            return VK_INCOMPLETE;
        }
        memcpy(data, &tag, sizeof tag);
        result = device->next.GetShaderBinaryData(handle, shader, &own_size, (char *)data + sizeof tag);
    }
    *size = sizeof tag + own_size;
    return result;
}

static VkResult translate_shader(Arena *arena, const Device *device, VkShaderCreateInfoEXT *info)
{
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        const uint32_t *words = info->pCode;
        VkResult result = lower(arena, device, &words, &info->codeSize);
        info->pCode = words;
        return result == VK_ERROR_INVALID_SHADER_NV ? VK_ERROR_INITIALIZATION_FAILED : result;
    }
    const BinaryTag tag = binary_tag();
    if (info->codeSize <= sizeof tag || memcmp(info->pCode, &tag, sizeof tag) != 0)
        return VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT;
    info->pCode = (const char *)info->pCode + sizeof tag;
    info->codeSize -= sizeof tag;
    return VK_SUCCESS;
}

static VkResult create_shaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *asked,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkShaderCreateInfoEXT *infos = ARENA_COPY(&arena, asked, count);
    VkResult result = infos ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t good = 0;
    while (result == VK_SUCCESS && good < count &&
           (result = translate_shader(&arena, device, &infos[good])) == VK_SUCCESS)
        good++;
    /* The first null handle tells the application which shader failed. Linked shaders fail together. */
    for (uint32_t i = 0; result != VK_SUCCESS && i < good; i++)
        if (infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT)
            good = i;
    memset(shaders, 0, count * sizeof(VkShaderEXT));
    VkResult created =
        good ? device->next.CreateShaders(handle, good, infos, allocator, shaders) : VK_SUCCESS;
    if (created != VK_SUCCESS)
        result = created;
    arena_end(&arena);
    return result;
}

const Hook shader_hooks[] = {
    HOOK(vkCreateShaderModule, create_module),
    HOOK(vkCreateComputePipelines, create_compute_pipelines),
    HOOK(vkCreateGraphicsPipelines, create_graphics_pipelines),
    HOOK(vkCreateShadersEXT, create_shaders),
    HOOK(vkGetShaderBinaryDataEXT, get_shader_binary),
    {0},
};
