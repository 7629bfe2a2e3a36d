#include "cli/client/instance.h"

#include "cli/common/command.h"
#include "cli/common/environment.h"
#include "cli/common/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *describe_result(VkResult result)
{
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return "out of host memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return "out of device memory";
    case VK_ERROR_DEVICE_LOST:
        return "the device was lost";
    case VK_ERROR_LAYER_NOT_PRESENT:
        return "a layer could not be loaded";
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return "no Vulkan driver was found";
    default:
        return "failed";
    }
}

void check_result(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        fail("%.*s: %s (VkResult %d)", (int)strcspn(call, "("), call, describe_result(result), result);
}

static bool lists_layer_as_tool(VkInstance instance, VkPhysicalDevice device)
{
    PFN_vkGetPhysicalDeviceToolPropertiesEXT get_tools =
        (PFN_vkGetPhysicalDeviceToolPropertiesEXT)vkGetInstanceProcAddr(
            instance, "vkGetPhysicalDeviceToolPropertiesEXT");
    if (!get_tools)
        return false;
    uint32_t count = 0;
    CHECK(get_tools(device, &count, NULL));
    VkPhysicalDeviceToolProperties *tools = allocate(count, sizeof(*tools));
    for (uint32_t i = 0; i < count; i++)
        tools[i].sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES;
    CHECK(get_tools(device, &count, tools));
    bool listed = false;
    for (uint32_t i = 0; i < count; i++)
        listed |= strcmp(tools[i].name, "Coppice") == 0;
    free(tools);
    return listed;
}

/* Seen on Mesa 22 and not on 26. lavapipe 22 gives its version only in words. */
static bool limits_loops(const VkPhysicalDeviceDriverProperties *driver)
{
    const char prefix[] = "Mesa ";
    return driver->driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
           strncmp(driver->driverInfo, prefix, strlen(prefix)) == 0 &&
           strtoul(driver->driverInfo + strlen(prefix), NULL, 10) <= 22;
}

VkExtensionProperties *physical_device_extensions(const struct physical_device *physical_device,
                                                  uint32_t *count)
{
    CHECK(vkEnumerateDeviceExtensionProperties(physical_device->handle, NULL, count, NULL));
    VkExtensionProperties *extensions = allocate(*count, sizeof(*extensions));
    CHECK(vkEnumerateDeviceExtensionProperties(physical_device->handle, NULL, count, extensions));
    return extensions;
}

static struct physical_device query_physical_device(VkInstance instance, VkPhysicalDevice device)
{
    struct physical_device physical_device = {.handle = device,
                                              .taken_over = lists_layer_as_tool(instance, device)};

    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &driver};
    vkGetPhysicalDeviceProperties2(device, &properties);
    physical_device.properties = properties.properties;
    snprintf(physical_device.driver, sizeof(physical_device.driver), "%s %s", driver.driverName,
             driver.driverInfo);
    physical_device.limits_loops = limits_loops(&driver);

    uint32_t count;
    VkExtensionProperties *extensions = physical_device_extensions(&physical_device, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = extensions[i].extensionName;
        physical_device.has_accel_structs |= strcmp(name, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME) == 0;
        physical_device.has_ray_queries |= strcmp(name, VK_KHR_RAY_QUERY_EXTENSION_NAME) == 0;
        physical_device.has_ray_pipelines |= strcmp(name, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME) == 0;
        physical_device.has_size_control |=
            strcmp(name, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0 && extensions[i].specVersion >= 2;
        physical_device.has_statistics |=
            strcmp(name, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME) == 0;
    }
    free(extensions);
    return physical_device;
}

static struct instance create(bool layered)
{
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "coppice",
        .apiVersion = VK_API_VERSION_1_2,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledLayerCount = layered ? 1 : 0,
        .ppEnabledLayerNames = (const char *[]){LAYER_NAME},
    };
    struct instance instance = {0};
    CHECK(vkCreateInstance(&info, NULL, &instance.handle));

    CHECK(vkEnumeratePhysicalDevices(instance.handle, &instance.physical_device_count, NULL));
    if (instance.physical_device_count == 0)
        fail("no Vulkan device was found");
    VkPhysicalDevice *devices = allocate(instance.physical_device_count, sizeof(*devices));
    CHECK(vkEnumeratePhysicalDevices(instance.handle, &instance.physical_device_count, devices));
    instance.physical_devices = allocate(instance.physical_device_count, sizeof(*instance.physical_devices));
    for (uint32_t i = 0; i < instance.physical_device_count; i++)
        instance.physical_devices[i] = query_physical_device(instance.handle, devices[i]);
    free(devices);
    return instance;
}

struct instance instance_create(enum provider provider)
{
    bool layered = provider == PROVIDER_LAYER;
    if (layered)
        environment_find_layer();
    environment_drop_layer();
    environment_set(LAYER_SETTING("FORCE"), layered ? "1" : "0");
    struct instance instance = create(layered);

    /* The loader's own settings may still enable the layer, whose extensions are not the driver's. */
    for (uint32_t i = 0; !layered && i < instance.physical_device_count; i++) {
        struct physical_device *physical_device = &instance.physical_devices[i];
        if (physical_device->taken_over)
            physical_device->has_accel_structs = physical_device->has_ray_queries =
                physical_device->has_ray_pipelines = false;
    }
    return instance;
}

struct instance instance_create_from_environment(void)
{
    return create(false);
}

void instance_destroy(struct instance *instance)
{
    free(instance->physical_devices);
    vkDestroyInstance(instance->handle, NULL);
}

static int device_type_rank(const struct physical_device *physical_device)
{
    VkPhysicalDeviceType type = physical_device->properties.deviceType;
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static bool matches(const struct physical_device *physical_device, uint32_t number, const char *choice)
{
    char *end;
    unsigned long chosen_number = strtoul(choice, &end, 10);
    if (end != choice && !*end)
        return chosen_number == number;
    return text_contains(physical_device->properties.deviceName, choice);
}

const struct physical_device *instance_choose_device(const struct instance *instance, const char *choice)
{
    const struct physical_device *best = NULL;
    for (uint32_t i = 0; i < instance->physical_device_count; i++) {
        const struct physical_device *physical_device = &instance->physical_devices[i];
        if ((!choice || matches(physical_device, i, choice)) &&
            (!best || device_type_rank(physical_device) > device_type_rank(best)))
            best = physical_device;
    }
    if (!best)
        fail("no device matches '%s'; see 'coppice info'", choice ? choice : "");
    return best;
}
