/* VK_EXT_shader_object: lowers SPIR-V, and tags the driver's binaries. */
#include "layer/core/hook.h"
#include "layer/device/lowering_hash.h"
#include "layer/objects/shadow_layout.h"
#include "layer/pipelines/lowering.h"
#include "layer/pipelines/query_mappings.h"

#include <string.h>

/* Precedes the binary of a shader object. One that was compiled without us, or with another traversal, could
 * not read our BVHs. Its 16 bytes keep the driver's part aligned. */
typedef struct BinaryTag {
    char name[8];
    uint64_t lowering_hash;
} BinaryTag;

static BinaryTag binary_tag(void)
{
    return (BinaryTag){"coppice", lowering_hash()};
}

static VKAPI_ATTR VkResult VKAPI_CALL get_shader_binary(VkDevice handle, VkShaderEXT shader, size_t *size,
                                                        void *data)
{
    const BinaryTag tag = binary_tag();
    const Device *device = device_of(handle);
    size_t driver_size = 0;
    VkResult result = device->next.GetShaderBinaryData(handle, shader, &driver_size, NULL);
    if (result == VK_SUCCESS && data) {
        if (*size < sizeof tag + driver_size) {
            *size = 0;
            return VK_INCOMPLETE;
        }
        memcpy(data, &tag, sizeof tag);
        result = device->next.GetShaderBinaryData(handle, shader, &driver_size, (char *)data + sizeof tag);
    }
    *size = sizeof tag + driver_size;
    return result;
}

static VkResult translate_shader(Arena *arena, const Device *device, VkShaderCreateInfoEXT *info)
{
    if (device_has_ray_pipelines(device))
        push_ranges_translate(arena, &info->pushConstantRangeCount, &info->pPushConstantRanges);
    if (arena->failed)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        const uint32_t *words = info->pCode;
        const SpirvWords original = {words, info->codeSize / sizeof *words};
        VkResult result = lower_shader(arena, device, &words, &info->codeSize);
        if (result == VK_SUCCESS && words != original.words)
            result = query_mappings_translate(arena, info, original);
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

static VKAPI_ATTR VkResult VKAPI_CALL create_shaders(VkDevice handle, uint32_t count,
                                                     const VkShaderCreateInfoEXT *app_infos,
                                                     const VkAllocationCallbacks *allocator,
                                                     VkShaderEXT *shaders)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkShaderCreateInfoEXT *infos = ARENA_COPY(&arena, app_infos, count);
    VkResult result = infos ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    uint32_t translated = 0;
    while (result == VK_SUCCESS && translated < count &&
           (result = translate_shader(&arena, device, &infos[translated])) == VK_SUCCESS)
        translated++;
    /* The first null handle tells the application which shader failed. Linked shaders fail together. */
    for (uint32_t i = 0; result != VK_SUCCESS && i < translated; i++)
        if (infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT)
            translated = i;
    memset(shaders, 0, count * sizeof(VkShaderEXT));
    VkResult created =
        translated ? device->next.CreateShaders(handle, translated, infos, allocator, shaders) : VK_SUCCESS;
    if (created != VK_SUCCESS)
        result = created;
    arena_end(&arena);
    return result;
}

const Hook shader_object_hooks[] = {
    HOOK(vkCreateShadersEXT, create_shaders),
    HOOK(vkGetShaderBinaryDataEXT, get_shader_binary),
    {0},
};
