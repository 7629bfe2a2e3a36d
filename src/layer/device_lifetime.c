/* Creates and destroys a VkDevice, and what the folders below keep for it. */
#include "layer/commands/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/core/loader_link.h"
#include "layer/debugging/capture.h"
#include "layer/debugging/profile.h"
#include "layer/debugging/validation_order.h"
#include "layer/descriptors/accel_struct_descriptor.h"
#include "layer/descriptors/update_template.h"
#include "layer/device/create_info.h"
#include "layer/device/library.h"
#include "layer/device/pipeline_cache.h"
#include "layer/device/suballocator.h"
#include "layer/device/takeover.h"
#include "layer/device/warm_up.h"
#include "layer/objects/buffer.h"
#include "layer/objects/private_data_store.h"
#include "layer/objects/query_pool.h"
#include "layer/objects/ray_pipeline.h"

/* The files that keep state for a device. They are set up in this order and torn down in reverse, so each may
 * use those above it. `finish` is also called if `init` failed or was never reached. */
static const struct {
    bool (*applies)(const Device *device);
    VkResult (*init)(Device *device);
    void (*finish)(Device *device);
} modules[] = {
    {device_has_layer_handles, private_data_init, private_data_finish},
    {device_has_ray_tracing, pipeline_cache_init, pipeline_cache_finish},
    {device_has_ray_tracing, library_init, library_finish},
    /* This early, its thread loads the pipeline cache while the driver allocates memory for those below. */
    {device_has_ray_tracing, warm_up_init, warm_up_finish},
    {device_has_ray_tracing, suballocator_init, suballocator_finish},
    {device_has_ray_tracing, buffers_init, buffers_finish},
    {device_has_ray_tracing, query_pools_init, query_pools_finish},
    {device_has_ray_tracing, null_descriptor_init, null_descriptor_finish},
    {device_has_ray_tracing, update_templates_init, update_templates_finish},
    {device_has_ray_pipelines_or_heaps, ray_modules_init, ray_modules_finish},
    {device_has_ray_pipelines, shadow_layouts_init, shadow_layouts_finish},
    {device_has_ray_pipelines, ray_pipelines_init, ray_pipelines_finish},
    {device_has_ray_pipelines, ray_binaries_init, ray_binaries_finish},
    {profile_is_on, profile_init, profile_finish},
    {capture_is_on, capture_init, capture_finish},
    {device_has_ray_tracing, command_buffers_init, command_buffers_finish},
};

static void destroy(Device *device, const VkAllocationCallbacks *callbacks)
{
    registry_remove(device);
    for (size_t i = COUNT_OF(modules); i--;)
        if (modules[i].applies(device))
            modules[i].finish(device);
    if (device->handle)
        device->next.DestroyDevice(device->handle, callbacks);
    const VkAllocationCallbacks allocator = device->allocator;
    host_free(&allocator, device);
}

static VkResult create_in_next_layer(Device *device, const VkDeviceCreateInfo *app_info,
                                     const VkAllocationCallbacks *callbacks, VkDevice *handle)
{
    const VkLayerDeviceLink *next = loader_link_take_device(app_info->pNext);
    if (!next)
        return VK_ERROR_INITIALIZATION_FAILED;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(device->instance->handle, "vkCreateDevice");

    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkDeviceCreateInfo info = *app_info;
    VkResult result = device_create_info_translate(&arena, device->physical, &info, &device->enabled);
    if (result == VK_SUCCESS)
        result = create(device->physical->handle, &info, callbacks, handle);
    arena_end(&arena);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        device_dispatch_load(&device->next, next->pfnNextGetDeviceProcAddr, *handle);
    }
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical_handle,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *callbacks, VkDevice *handle)
{
    const PhysicalDevice *physical = physical_device_of(physical_handle);
    if (!physical)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkAllocationCallbacks allocator = host_allocator(callbacks, &physical->instance->allocator);
    Device *device = host_allocate(&allocator, sizeof *device, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = physical->instance;
    device->physical = physical;
    device->allocator = allocator;

    VkResult result = create_in_next_layer(device, info, callbacks, handle);
    if (result == VK_SUCCESS)
        result = registry_add(*handle, device);
    if (result == VK_SUCCESS && device->enabled.ray_tracing) {
        if (device->instance->validation_misplaced)
            validation_warn_once(device->instance);
        device_read_queue_families(device, info);
    }
    for (size_t i = 0; i < COUNT_OF(modules) && result == VK_SUCCESS; i++)
        if (modules[i].applies(device))
            result = modules[i].init(device);
    if (result != VK_SUCCESS)
        destroy(device, callbacks);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks *callbacks)
{
    if (handle)
        destroy(device_of(handle), callbacks);
}

const Hook device_hooks[] = {
    HOOK(vkCreateDevice, create_device),
    HOOK(vkDestroyDevice, destroy_device),
    {0},
};
