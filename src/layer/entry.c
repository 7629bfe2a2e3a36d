/* What the loader sees of the layer: which calls it intercepts. */
#include "layer/device.h"

#include <vulkan/vk_layer.h>

/* Functions that stand in front of the next layer's, and so exist only where those do. */
static const Hook *const instance_wrappers[] = {
    instance_hooks, messenger_hooks, physical_device_hooks, properties_hooks, device_hooks, debug_utils_hooks,
    NULL,
};
static const Hook *const device_wrappers[] = {
    barrier_hooks,        bound_state_hooks,
    buffer_hooks,         command_buffer_hooks,
    debug_marker_hooks,   debug_utils_hooks,
    descriptor_set_hooks, descriptor_template_hooks,
    private_data_hooks,   query_pool_hooks,
    queue_hooks,          render_pass_hooks,
    shader_hooks,         NULL,
};

/* VK_KHR_acceleration_structure. */
static const Hook *const structure_functions[] = {acceleration_structure_hooks, structure_command_hooks,
                                                  NULL};

static PFN_vkVoidFunction find_in(const Hook *const *lists, const char *name)
{
    PFN_vkVoidFunction function = NULL;
    for (; *lists && !function; lists++)
        function = hook_find(*lists, name);
    return function;
}

static PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;
    if (strcmp(name, "vkDestroyDevice") == 0)
        return hook_find(device_hooks, name);

    const Device *device = device_of(handle);
    PFN_vkVoidFunction ours = device->library ? find_in(structure_functions, name) : NULL;
    if (!ours && device->enabled.our_deferred_operations)
        ours = hook_find(deferred_operation_hooks, name);
    if (ours)
        return ours;

    if (device->library && capture_is_on(device) && (ours = hook_find(capture_hooks, name)))
        return ours;

    PFN_vkVoidFunction next = device->next.GetDeviceProcAddr(handle, name);
    if (next && device->library)
        ours = find_in(device_wrappers, name);
    else if (next && device->enabled.our_deferred_operations)
        ours = find_in((const Hook *[]){debug_utils_hooks, private_data_hooks, NULL}, name);
    return ours ? ours : next;
}

static PFN_vkVoidFunction get_instance_proc_addr(VkInstance handle, const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;

    PFN_vkVoidFunction ours = find_in(instance_wrappers, name);
    if (strcmp(name, "vkCreateInstance") == 0 || strcmp(name, "vkCreateDevice") == 0)
        return ours;
    const Instance *instance = handle ? instance_of(handle) : NULL;
    PFN_vkVoidFunction next = instance ? instance->next.GetInstanceProcAddr(handle, name) : NULL;
    return next && ours ? ours : next;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
