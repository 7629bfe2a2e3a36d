/* Lowers the code of a shader module, and keeps the original if ray tracing pipelines or heap mappings need
 * it. */
#include "layer/core/hook.h"
#include "layer/objects/ray_shader.h"
#include "layer/pipelines/lowering.h"

static VKAPI_ATTR VkResult VKAPI_CALL create_module(VkDevice handle, const VkShaderModuleCreateInfo *app_info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkShaderModule *module)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, allocator ? allocator : &device->allocator);
    VkShaderModuleCreateInfo info = *app_info;
    VkResult result = lower_shader(&arena, device, &info.pCode, &info.codeSize);
    if (result == VK_SUCCESS)
        result = device->next.CreateShaderModule(handle, &info, allocator, module);
    arena_end(&arena);
    const SpirvWords code = {app_info->pCode, app_info->codeSize / sizeof *app_info->pCode};
    const bool is_kept = (device_has_ray_pipelines(device) && spirv_has_ray_stages(code)) ||
                         (device->enabled.descriptor_heaps && info.pCode != app_info->pCode);
    if (result != VK_SUCCESS || !is_kept)
        return result;
    result = ray_module_add(device, *module, code);
    if (result != VK_SUCCESS)
        device->next.DestroyShaderModule(handle, *module, allocator);
    return result;
}

const Hook shader_module_hooks[] = {
    HOOK(vkCreateShaderModule, create_module),
    {0},
};
