#include "cli/client/gpu.h"

#include "cli/common/command.h"
#include "os/clock.h"

#include <stdlib.h>

static void require_support(const struct physical_device *physical_device, enum provider provider,
                            bool use_ray_pipelines)
{
    const char *name = physical_device->properties.deviceName;
    if (physical_device->properties.apiVersion < VK_API_VERSION_1_2)
        fail("%s: this command needs Vulkan 1.2", name);
    if (provider == PROVIDER_LAYER && !physical_device->taken_over)
        fail("%s: the layer cannot take over; see 'coppice info'", name);
    if (provider == PROVIDER_DRIVER && physical_device->taken_over)
        fail("%s: the environment puts the layer in front of the driver", name);
    if (!(use_ray_pipelines ? physical_device->has_ray_pipelines : physical_device->has_ray_queries))
        fail("%s: the driver has no ray %s", name, use_ray_pipelines ? "pipelines" : "queries");
}

static uint32_t choose_queue_family(struct gpu *gpu)
{
    uint32_t count;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical_device->handle, &count, NULL);
    VkQueueFamilyProperties *families = allocate(count, sizeof(*families));
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical_device->handle, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) && families[i].timestampValidBits) {
            gpu->timestamp_bits = families[i].timestampValidBits;
            free(families);
            return i;
        }
    }
    fail("%s: no compute queue has timestamps", gpu->physical_device->properties.deviceName);
}

static VkDevice create_device(const struct gpu *gpu, bool ray_tracing)
{
    bool statistics = gpu->physical_device->has_statistics;
    const char *extensions[5] = {
        VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
        VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME,
        gpu->uses_ray_pipelines ? VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME
                                : VK_KHR_RAY_QUERY_EXTENSION_NAME,
    };
    uint32_t extension_count = 3;
    if (statistics)
        extensions[extension_count++] = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    if (gpu->physical_device->has_size_control)
        extensions[extension_count++] = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE,
    };
    /* For the broad phase, which uses the library itself. */
    VkPhysicalDeviceSubgroupSizeControlFeatures size_control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES,
        .pNext = statistics ? &executables : NULL,
        .subgroupSizeControl = VK_TRUE,
        .computeFullSubgroups = VK_TRUE,
    };
    VkPhysicalDeviceVulkan12Features core = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = gpu->physical_device->has_size_control ? &size_control : size_control.pNext,
        .bufferDeviceAddress = VK_TRUE,
    };
    VkPhysicalDeviceAccelerationStructureFeaturesKHR accel_structs = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .pNext = &core,
        .accelerationStructure = VK_TRUE,
    };
    VkPhysicalDeviceRayQueryFeaturesKHR queries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
        .pNext = &accel_structs,
        .rayQuery = VK_TRUE,
    };
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR,
        .pNext = &accel_structs,
        .rayTracingPipeline = VK_TRUE,
    };
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = gpu->family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = gpu->uses_ray_pipelines ? (void *)&pipelines : &queries,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    if (!ray_tracing) {
        core.pNext = NULL;
        info.pNext = &core;
        info.enabledExtensionCount = 0;
    }
    VkDevice device;
    CHECK(vkCreateDevice(gpu->physical_device->handle, &info, NULL, &device));
    return device;
}

double gpu_time_creation(const struct gpu *gpu)
{
    double start = os_clock_seconds();
    VkDevice device = create_device(gpu, gpu->physical_device->taken_over);
    double seconds = os_clock_seconds() - start;
    vkDestroyDevice(device, NULL);
    return seconds;
}

struct gpu gpu_create(const struct physical_device *physical_device, enum provider provider,
                      bool use_ray_pipelines)
{
    require_support(physical_device, provider, use_ray_pipelines);
    struct gpu gpu = {.physical_device = physical_device, .uses_ray_pipelines = use_ray_pipelines};
    gpu.family = choose_queue_family(&gpu);
    gpu.device = create_device(&gpu, true);
    vkGetDeviceQueue(gpu.device, gpu.family, 0, &gpu.queue);
#define LOAD(name) gpu.name = (PFN_vk##name)vkGetDeviceProcAddr(gpu.device, "vk" #name);
    GPU_EXTENSION_FUNCTIONS(LOAD)
#undef LOAD

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = gpu.family};
    CHECK(vkCreateCommandPool(gpu.device, &pool, NULL, &gpu.command_pool));
    VkCommandBufferAllocateInfo commands = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = gpu.command_pool,
        .commandBufferCount = 1,
    };
    CHECK(vkAllocateCommandBuffers(gpu.device, &commands, &gpu.commands));
    gpu.timestamps = gpu_create_queries(&gpu, VK_QUERY_TYPE_TIMESTAMP, 2);
    return gpu;
}

void gpu_destroy(struct gpu *gpu)
{
    vkDestroyQueryPool(gpu->device, gpu->timestamps, NULL);
    vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
}

static void make_writes_visible(const struct gpu *gpu, VkPipelineStageFlags stage, VkAccessFlags access)
{
    VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = access,
    };
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stage, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}

static void begin(const struct gpu *gpu, VkCommandBufferUsageFlags usage)
{
    CHECK(vkResetCommandPool(gpu->device, gpu->command_pool, 0));
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, .flags = usage};
    CHECK(vkBeginCommandBuffer(gpu->commands, &info));
    vkCmdResetQueryPool(gpu->commands, gpu->timestamps, 0, 2);
    make_writes_visible(gpu, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu->timestamps, 0);
}

void gpu_begin(const struct gpu *gpu)
{
    begin(gpu, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

void gpu_begin_repeatable(const struct gpu *gpu)
{
    begin(gpu, 0);
}

double gpu_finish(const struct gpu *gpu)
{
    vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu->timestamps, 1);
    make_writes_visible(gpu, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    CHECK(vkEndCommandBuffer(gpu->commands));
    return gpu_repeat(gpu);
}

double gpu_repeat(const struct gpu *gpu)
{
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &gpu->commands,
    };
    CHECK(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(gpu->queue));

    uint64_t ticks[2];
    gpu_read_queries(gpu, gpu->timestamps, 2, ticks);
    uint64_t elapsed = (ticks[1] - ticks[0]) & (UINT64_MAX >> (64 - gpu->timestamp_bits));
    return (double)elapsed * gpu->physical_device->properties.limits.timestampPeriod * 1e-9;
}

VkQueryPool gpu_create_queries(const struct gpu *gpu, VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = type,
        .queryCount = count,
    };
    VkQueryPool pool;
    CHECK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
    return pool;
}

void gpu_read_queries(const struct gpu *gpu, VkQueryPool pool, uint32_t count, uint64_t *values)
{
    CHECK(vkGetQueryPoolResults(gpu->device, pool, 0, count, count * sizeof(*values), values, sizeof(*values),
                                VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
}
