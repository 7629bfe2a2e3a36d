#include "layer/device.h"

#include "layer/command_buffer.h"
#include "layer/validation_order.h"

#include <inttypes.h>
#include <stdio.h>
#include <vulkan/vk_layer.h>

void *device_new_object(const Device *device, const VkAllocationCallbacks *given, size_t size)
{
    return host_allocate(given ? given : &device->allocator, size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
}

void device_free_object(const Device *device, const VkAllocationCallbacks *given, void *object)
{
    host_free(given ? given : &device->allocator, object);
}

bool device_owns(Device *device, VkObjectType type, uint64_t object)
{
    switch (type) {
    case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR:
        return device->library;
    case VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR:
        return device->enabled.our_deferred_operations;
    case VK_OBJECT_TYPE_QUERY_POOL:
        return device->library && handle_table_find(&device->query_pools, object);
    default:
        return false;
    }
}

static void log_for_library(void *instance, CoppiceLogLevel level, const char *line)
{
    if (!on_warm_up_thread())
        instance_log(instance, level, "%s", line);
}

static void note_queue_families(Device *device, const VkDeviceCreateInfo *info)
{
    uint32_t count = 0;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical->handle, &count, NULL);
    count = count < MAX_QUEUE_FAMILIES ? count : MAX_QUEUE_FAMILIES;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(device->physical->handle, &count,
                                                                  device->family_properties);
    for (uint32_t family = 0; family < count; family++) {
        bool used = false;
        for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
            used |= info->pQueueCreateInfos[i].queueFamilyIndex == family;
        if (used)
            device->queue_families[device->queue_family_count++] = family;
    }
}

static void print_profile_row(void *user, const char *step, uint64_t runs, double milliseconds)
{
    bool *has_heading = user;
    if (!*has_heading)
        fprintf(stderr, "coppice: %12s %10s  %s\n", "device ms", "runs", "step");
    *has_heading = true;
    fprintf(stderr, "coppice: %12.3f %10" PRIu64 "  %s\n", milliseconds, runs, step);
}

static void print_profile(void *record)
{
    const Device *device = record;
    coppice_device_profile(device->library, print_profile_row, &(bool){false});
    CoppiceCompileTimes times;
    coppice_device_compile_times(device->library, &times);
    fprintf(stderr,
            "coppice: compiling %u kernels took %.1f ms more, over all threads; recording waited %.1f ms\n",
            times.kernel_count, times.milliseconds, times.stalled_milliseconds);
}

static VkResult start_ray_tracing(Device *device, const VkAllocationCallbacks *given)
{
    HandleTable *tables[] = {&device->buffers, &device->command_pools, &device->command_buffers,
                             &device->query_pools, &device->templates};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        handle_table_init(tables[i], &device->allocator);

    pipeline_cache_load(device);
    Instance *instance = device->instance;
    const CoppiceDeviceInfo info = {
        .size = sizeof info,
        .instance = instance->handle,
        .physical_device = device->physical->handle,
        .device = device->handle,
        .get_instance_proc_addr = instance_next_function,
        .get_device_proc_addr = device->next.GetDeviceProcAddr,
        .allocator = host_callbacks(&device->allocator),
        .log = log_for_library,
        .log_user = instance,
        .flags = device->physical->kernel_features | (instance->debug_utils ? COPPICE_DEVICE_LABELS : 0u) |
                 (instance->settings.profile ? COPPICE_DEVICE_PROFILE : 0u),
        .builder = instance->settings.builder,
        .pipeline_cache = device->pipeline_cache.handle,
    };
    VkDeviceAddress empty = 0;
    VkResult result = coppice_device_create(&info, &device->library);
    if (result == VK_SUCCESS)
        result = coppice_get_empty_structure(device->library, &empty);
    if (result == VK_SUCCESS)
        result = cell_allocate(device, sizeof empty, &device->empty_structure);
    if (result != VK_SUCCESS)
        return result;
    memcpy(device->empty_structure->mapped, &empty, sizeof empty);
    if (instance->settings.profile)
        dispatch_at_exit(device, print_profile);
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence;
    result = device->next.CreateFence(device->handle, &fence_info, given, &fence);
    if (result != VK_SUCCESS)
        return result;
    device->idle_fence = fence;
    warm_up_start(device);
    return VK_SUCCESS;
}

static void stop_ray_tracing(Device *device, const VkAllocationCallbacks *given)
{
    warm_up_stop(device);
    command_pools_finish(device);
    if (device->instance->settings.profile)
        print_profile(device);
    device->next.DestroyFence(device->handle, device->idle_fence, given);
    cells_finish(device);
    coppice_device_destroy(device->library);
}

static void destroy(Device *device, const VkAllocationCallbacks *given)
{
    dispatch_unregister(device);
    if (device->library)
        stop_ray_tracing(device, given);
    pipeline_cache_destroy(device);
    private_data_finish(device);
    if (device->handle)
        device->next.DestroyDevice(device->handle, given);
    const VkAllocationCallbacks allocator = device->allocator;
    host_free(&allocator, device);
}

/* The loader's link to the next layer. Each layer moves it on by one. */
static VkLayerDeviceCreateInfo *find_link(const void *chain)
{
    const VkLayerDeviceCreateInfo *link;
    while ((link = chain_find(chain, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)) &&
           link->function != VK_LAYER_LINK_INFO)
        chain = link->pNext;
    return (VkLayerDeviceCreateInfo *)link;
}

static VkResult create_beneath(Device *device, const VkDeviceCreateInfo *asked,
                               const VkAllocationCallbacks *given, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_link(asked->pNext);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(device->instance->handle, "vkCreateDevice");

    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkDeviceCreateInfo info = *asked;
    VkResult result = device_info_translate(&arena, device->physical, &info, &device->enabled);
    if (result == VK_SUCCESS)
        result = create(device->physical->handle, &info, given, handle);
    arena_end(&arena);
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        device_dispatch_load(&device->next, next->pfnNextGetDeviceProcAddr, *handle);
    }
    return result;
}

static VkResult create_device(VkPhysicalDevice physical_handle, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *given, VkDevice *handle)
{
    const PhysicalDevice *physical = physical_device_of(physical_handle);
    if (!physical)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkAllocationCallbacks allocator = host_allocator(given, &physical->instance->allocator);
    Device *device = host_allocate(&allocator, sizeof *device, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = physical->instance;
    device->physical = physical;
    device->allocator = allocator;
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->captures.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

    VkResult result = create_beneath(device, info, given, handle);
    if (result == VK_SUCCESS)
        result = dispatch_register(*handle, device);
    if (result == VK_SUCCESS && device->enabled.ray_tracing) {
        if (device->instance->validation_misplaced)
            validation_warn_once(device->instance);
        note_queue_families(device, info);
        result = start_ray_tracing(device, given);
    }
    if (result != VK_SUCCESS)
        destroy(device, given);
    return result;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *given)
{
    if (handle)
        destroy(device_of(handle), given);
}

const Hook device_hooks[] = {
    HOOK(vkCreateDevice, create_device),
    HOOK(vkDestroyDevice, destroy_device),
    {0},
};
