/* The life of a device, its host memory and its log. */
#include "accel/runtime.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void accel_log(const CoppiceDevice *device, CoppiceLogLevel level, const char *format, ...)
{
    if (!device->info.log)
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.*): it misses va_start in a file that is compiled twice. */
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    device->info.log(device->info.log_user, level, line);
}

VkResult accel_check(const CoppiceDevice *device, const char *function, VkResult result)
{
    if (result != VK_SUCCESS)
        accel_log(device, COPPICE_LOG_ERROR, "%s failed with VkResult %d", function, result);
    return result;
}

void *accel_allocate(const CoppiceDevice *device, size_t size)
{
    const VkAllocationCallbacks *allocator = device->info.allocator;
    size = size ? size : 1;
    void *memory = allocator ? allocator->pfnAllocation(allocator->pUserData, size, alignof(max_align_t),
                                                        VK_SYSTEM_ALLOCATION_SCOPE_DEVICE)
                             : malloc(size);
    if (!memory) {
        accel_log(device, COPPICE_LOG_ERROR, "out of host memory for %zu bytes", size);
        return NULL;
    }
    return memset(memory, 0, size);
}

void accel_free(const CoppiceDevice *device, void *memory)
{
    const VkAllocationCallbacks *allocator = device->info.allocator;
    if (allocator)
        allocator->pfnFree(allocator->pUserData, memory);
    else
        free(memory);
}

const uint8_t *accel_driver_uuid(const CoppiceDevice *device)
{
    return device->properties.id.driverUUID;
}

void accel_set_cache_source(CoppiceDevice *device, AccelCacheSource source)
{
    device->cache_source = source;
}

VkResult accel_device_allocate(const CoppiceDeviceInfo *info, CoppiceDevice **device)
{
    CoppiceDevice initial = {
        .library = &accel_library,
        .kernel_lock = OS_MUTEX_INIT,
        .compiled = OS_CONDITION_INIT,
        .lock = OS_MUTEX_INIT,
    };
    memcpy(&initial.info, info, info->size < sizeof *info ? info->size : sizeof *info);
    CoppiceDevice *created = *device = accel_allocate(&initial, sizeof initial);
    if (!created)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *created = initial;
    if (initial.info.allocator) {
        created->allocator = *initial.info.allocator;
        created->info.allocator = &created->allocator;
    }
    return VK_SUCCESS;
}

/* Returns the name of a function that is missing, if any is. */
static const char *load_functions(const CoppiceDeviceInfo *info, AccelFunctions *vk)
{
#define LOAD(name)                                                                                           \
    vk->name = (PFN_vk##name)info->get_device_proc_addr(info->device, "vk" #name);                           \
    missing = vk->name ? missing : "vk" #name;
    const char *missing = NULL;
    ACCEL_DEVICE_FUNCTIONS(LOAD)
#undef LOAD

    /* A Vulkan 1.1 application has only the extension's name, and a later one may have only the core's. */
    PFN_vkVoidFunction get_address = info->get_device_proc_addr(info->device, "vkGetBufferDeviceAddressKHR");
    if (!get_address)
        get_address = info->get_device_proc_addr(info->device, "vkGetBufferDeviceAddress");
    vk->GetBufferDeviceAddress = (PFN_vkGetBufferDeviceAddress)get_address;

    if (info->flags & COPPICE_DEVICE_LABELS) {
        PFN_vkVoidFunction begin = info->get_device_proc_addr(info->device, "vkCmdBeginDebugUtilsLabelEXT");
        PFN_vkVoidFunction end = info->get_device_proc_addr(info->device, "vkCmdEndDebugUtilsLabelEXT");
        if (begin && end) {
            vk->CmdBeginDebugUtilsLabelEXT = (PFN_vkCmdBeginDebugUtilsLabelEXT)begin;
            vk->CmdEndDebugUtilsLabelEXT = (PFN_vkCmdEndDebugUtilsLabelEXT)end;
        }
    }
    return get_address ? missing : "vkGetBufferDeviceAddress";
}

static VkResult connect_device(CoppiceDevice *device)
{
    CoppiceDeviceInfo *info = &device->info;
    const uint32_t known_flags = COPPICE_DEVICE_LABELS | COPPICE_DEVICE_PROFILE |
                                 COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL | COPPICE_DEVICE_UNIFORM_CONTROL_FLOW |
                                 COPPICE_DEVICE_MAXIMAL_RECONVERGENCE;
    /* The first release ended with the builder, and was padded only to a pointer. */
    const size_t first_end = offsetof(CoppiceDeviceInfo, builder) + sizeof info->builder;
    const size_t first_size = (first_end + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *);
    const bool known_size = info->size == sizeof *info || info->size == first_size;
    if (!known_size || (info->flags & ~known_flags)) {
        accel_log(device, COPPICE_LOG_ERROR,
                  "CoppiceDeviceInfo has a size or flags that version " COPPICE_VERSION " does not know");
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    if (!info->physical_device || !info->device || !info->get_instance_proc_addr ||
        !info->get_device_proc_addr) {
        accel_log(device, COPPICE_LOG_ERROR, "CoppiceDeviceInfo lacks a handle or a function");
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    if ((uint32_t)info->builder > COPPICE_BUILDER_IMPLICIT) {
        accel_log(device, COPPICE_LOG_ERROR, "%u is not a CoppiceBuilder", (uint32_t)info->builder);
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    const char *missing = accel_query_properties(info->instance, info->physical_device,
                                                 info->get_instance_proc_addr, &device->properties);
    if (!missing)
        missing = load_functions(info, &device->vk);
    if (missing) {
        accel_log(device, COPPICE_LOG_ERROR, "the device lacks %s", missing);
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    if (!accel_choose_subgroups(&device->properties, info->flags, &device->subgroups)) {
        accel_log(device, COPPICE_LOG_ERROR,
                  "the device's subgroup size varies from %u to %u: enable subgroupSizeControl and "
                  "computeFullSubgroups, and set COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL",
                  device->properties.size_control.minSubgroupSize,
                  device->properties.size_control.maxSubgroupSize);
        return VK_ERROR_FEATURE_NOT_PRESENT;
    }
    if ((info->flags & COPPICE_DEVICE_PROFILE) &&
        !device->properties.core.limits.timestampComputeAndGraphics) {
        accel_log(device, COPPICE_LOG_WARNING, "the device has no timestamps, so there will be no profile");
        info->flags &= ~(uint32_t)COPPICE_DEVICE_PROFILE;
    }

    VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, GRL_MAX_PUSH_SIZE},
    };
    VkPipelineLayout layout;
    VkResult result = device->vk.CreatePipelineLayout(info->device, &layout_info, info->allocator, &layout);
    if (result == VK_SUCCESS)
        device->layout = layout;
    return accel_check(device, "vkCreatePipelineLayout", result);
}

VkResult coppice_device_create(const CoppiceDeviceInfo *info, CoppiceDevice **device)
{
    VkResult result = accel_device_allocate(info, device);
    if (result == VK_SUCCESS)
        result = connect_device(*device);
    if (result != VK_SUCCESS) {
        coppice_device_destroy(*device);
        *device = NULL;
    }
    return result;
}

void coppice_device_destroy(CoppiceDevice *device)
{
    if (!device)
        return;
    for (size_t i = 0; i < GRL_MAX_KERNELS; i++)
        if (device->pipelines[i])
            device->vk.DestroyPipeline(device->info.device, device->pipelines[i], device->info.allocator);
    if (device->layout)
        device->vk.DestroyPipelineLayout(device->info.device, device->layout, device->info.allocator);
    accel_destroy_blocks(device, device->free_blocks);
    accel_mapped_buffer_destroy(device, &device->empty_structure);
    while (device->profile) {
        AccelProfileRow *row = device->profile;
        device->profile = row->next;
        accel_free(device, row);
    }
    grl_release(&device->context);
    accel_free(device, device);
}
