/* Lowers the code of a shader module. */
#include "layer/core/hook.h"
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
    return result;
}

const Hook shader_module_hooks[] = {
    HOOK(vkCreateShaderModule, create_module),
    {0},
};
