#include "cli/client/instance.h"

#include "cli/common/command.h"
#include "cli/common/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *describe(VkResult result)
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
        fail("%.*s: %s (VkResult %d)", (int)strcspn(call, "("), call, describe(result), result);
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

VkExtensionProperties *adapter_extensions(const struct adapter *adapter, uint32_t *count)
{
    CHECK(vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, count, NULL));
    VkExtensionProperties *extensions = allocate(*count, sizeof(*extensions));
    CHECK(vkEnumerateDeviceExtensionProperties(adapter->handle, NULL, count, extensions));
    return extensions;
}

static struct adapter inspect(VkInstance instance, VkPhysicalDevice device)
{
    struct adapter adapter = {.handle = device, .taken_over = lists_layer_as_tool(instance, device)};

    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &driver};
    vkGetPhysicalDeviceProperties2(device, &properties);
    adapter.properties = properties.properties;
    snprintf(adapter.driver, sizeof(adapter.driver), "%s %s", driver.driverName, driver.driverInfo);
    adapter.limits_loops = limits_loops(&driver);

    uint32_t count;
    VkExtensionProperties *extensions = adapter_extensions(&adapter, &count);
    for (uint32_t i = 0; i < count; i++) {
        const char *name = extensions[i].extensionName;
        adapter.has_structures |= strcmp(name, VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME) == 0;
        adapter.has_queries |= strcmp(name, VK_KHR_RAY_QUERY_EXTENSION_NAME) == 0;
        adapter.has_pipelines |= strcmp(name, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME) == 0;
        adapter.has_size_control |=
            strcmp(name, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0 && extensions[i].specVersion >= 2;
        adapter.has_statistics |= strcmp(name, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME) == 0;
    }
    free(extensions);
    return adapter;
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

    CHECK(vkEnumeratePhysicalDevices(instance.handle, &instance.adapter_count, NULL));
    if (instance.adapter_count == 0)
        fail("no Vulkan device was found");
    VkPhysicalDevice *devices = allocate(instance.adapter_count, sizeof(*devices));
    CHECK(vkEnumeratePhysicalDevices(instance.handle, &instance.adapter_count, devices));
    instance.adapters = allocate(instance.adapter_count, sizeof(*instance.adapters));
    for (uint32_t i = 0; i < instance.adapter_count; i++)
        instance.adapters[i] = inspect(instance.handle, devices[i]);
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
    for (uint32_t i = 0; !layered && i < instance.adapter_count; i++) {
        struct adapter *adapter = &instance.adapters[i];
        if (adapter->taken_over)
            adapter->has_structures = adapter->has_queries = adapter->has_pipelines = false;
    }
    return instance;
}

struct instance instance_create_as_set(void)
{
    return create(false);
}

void instance_destroy(struct instance *instance)
{
    free(instance->adapters);
    vkDestroyInstance(instance->handle, NULL);
}

static int likely_speed(const struct adapter *adapter)
{
    VkPhysicalDeviceType type = adapter->properties.deviceType;
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 2 : type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static bool matches(const struct adapter *adapter, uint32_t number, const char *choice)
{
    char *end;
    unsigned long chosen_number = strtoul(choice, &end, 10);
    if (end != choice && !*end)
        return chosen_number == number;
    for (const char *rest = adapter->properties.deviceName; *rest; rest++)
        if (strncasecmp(rest, choice, strlen(choice)) == 0)
            return true;
    return false;
}

const struct adapter *instance_choose(const struct instance *instance, const char *choice)
{
    const struct adapter *best = NULL;
    for (uint32_t i = 0; i < instance->adapter_count; i++) {
        const struct adapter *adapter = &instance->adapters[i];
        if ((!choice || matches(adapter, i, choice)) && (!best || likely_speed(adapter) > likely_speed(best)))
            best = adapter;
    }
    if (!best)
        fail("no device matches '%s'; see 'coppice info'", choice ? choice : "");
    return best;
}
