/* Somebody's Vulkan program, for `coppice run`. It enables the layers that its arguments name, and twice
 * makes an instance and a device. With --trace it enables ray tracing, and asks for the size of a TLAS that
 * has no geometry: a mistake that only a validation layer above ours can see. With --abandon it
 * enables ray tracing and forks, and both processes exit with nothing destroyed. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static void require(VkResult result)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "VkResult %d\n", result);
        exit(EXIT_FAILURE);
    }
}

static VkDevice create_device(VkPhysicalDevice physical, bool trace)
{
    const char *extensions[] = {VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME,
                                VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
        .accelerationStructure = VK_TRUE,
    };
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = trace ? &features : NULL,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = trace ? 2 : 0,
        .ppEnabledExtensionNames = extensions,
    };
    VkDevice device;
    require(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

static void make_mistake(VkDevice device)
{
    VkAccelerationStructureBuildGeometryInfoKHR build = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
    };
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    PFN_vkGetAccelerationStructureBuildSizesKHR get_sizes =
        (PFN_vkGetAccelerationStructureBuildSizesKHR)vkGetDeviceProcAddr(
            device, "vkGetAccelerationStructureBuildSizesKHR");
    get_sizes(device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &build, &(uint32_t){0}, &sizes);
}

int main(int argc, char **argv)
{
    const bool abandon = argc > 1 && strcmp(argv[1], "--abandon") == 0;
    const bool trace = abandon || (argc > 1 && strcmp(argv[1], "--trace") == 0);
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledLayerCount = (uint32_t)(argc - 1 - trace),
        .ppEnabledLayerNames = (const char *const *)argv + 1 + trace,
    };
    uint32_t version;
    require(vkEnumerateInstanceVersion(&version));
    printf("loader %u.%u.%u\n", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
           VK_API_VERSION_PATCH(version));

    for (int round = 0; round < 2; round++) {
        VkInstance instance;
        VkPhysicalDevice physical;
        require(vkCreateInstance(&info, NULL, &instance));
        require(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
        VkDevice device = create_device(physical, trace);
        int status = 0;
        if (abandon)
            return fork() == 0 || (wait(&status) > 0 && status == 0) ? EXIT_SUCCESS : EXIT_FAILURE;
        if (trace)
            make_mistake(device);
        vkDestroyDevice(device, NULL);
        vkDestroyInstance(instance, NULL);
    }
    return 0;
}
