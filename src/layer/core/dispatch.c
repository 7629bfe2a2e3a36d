#include "layer/core/dispatch.h"

#include "layer/core/hook.h"

#include <stdbool.h>

void instance_dispatch_load(InstanceDispatch *next, PFN_vkGetInstanceProcAddr get, VkInstance instance,
                            uint32_t api_version)
{
    bool core = api_version >= VK_API_VERSION_1_1;
    next->GetInstanceProcAddr = get;
#define LOAD(name, suffix)                                                                                   \
    next->name = (PFN_vk##name##suffix)get(instance, (const char *[]){"vk" #name #suffix, "vk" #name}[core]);
    INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
}

PFN_vkVoidFunction instance_dispatch_find(const InstanceDispatch *next, VkInstance instance, const char *name)
{
#define ROW(name, suffix) {"vk" #name, (PFN_vkVoidFunction)next->name},
    const Hook loaded[] = {INSTANCE_FUNCTIONS(ROW){0}};
#undef ROW
    PFN_vkVoidFunction function = hook_find(loaded, name);
    return function ? function : next->GetInstanceProcAddr(instance, name);
}

/* The extension's name comes first, as some drivers answer to core names above the application's version. */
static PFN_vkVoidFunction load_either_name(PFN_vkGetDeviceProcAddr get, VkDevice device,
                                           const char *extension_name, const char *core_name)
{
    PFN_vkVoidFunction function = get(device, extension_name);
    return function ? function : get(device, core_name);
}

void device_dispatch_load(DeviceDispatch *next, PFN_vkGetDeviceProcAddr get, VkDevice device)
{
    next->GetDeviceProcAddr = get;
#define LOAD(name, suffix)                                                                                   \
    next->name = (PFN_vk##name##suffix)load_either_name(get, device, "vk" #name #suffix, "vk" #name);
    DEVICE_FUNCTIONS(LOAD)
#undef LOAD
}
