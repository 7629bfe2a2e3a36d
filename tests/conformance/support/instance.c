#include "instance.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "out_of_memory_layer.h"

#define OUR_LAYER "VK_LAYER_COPPICE_ray_tracing"
#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define INSTANCE_FUNCTION(name) ((PFN_##name)vkGetInstanceProcAddr(device.instance, #name))

enum {
    SAVED_MESSAGE_SIZE = 512
};

typedef struct Layers {
    const char *names[3];
    uint32_t count;
} Layers;

static atomic_uint errors;

void device_add_error(void)
{
    errors++;
}

uint32_t device_take_errors(void)
{
    return atomic_exchange(&errors, 0);
}

/* Validation can't see how a deserialized acceleration structure was built, and objects to updating or
 * compacting it. */
static bool is_false_positive(const char *id)
{
    static const char *const endings[] = {"pInfos-03667", "pInfos-03758", "pInfos-03759",
                                          "pInfos-03760", "src-03411",    "accelerationStructures-03431"};
    for (uint32_t i = 0; id && device.has_deserialized && i < COUNT(endings); i++)
        if (strstr(id, endings[i]))
            return true;
    return false;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)type, (void)user;
    if (!is_false_positive(data->pMessageIdName) && errors++ < 4)
        print_error("%s\n", data->pMessage);
    return VK_FALSE;
}

static VkDebugUtilsMessengerCreateInfoEXT messenger_info(VkDebugUtilsMessageTypeFlagsEXT types,
                                                         PFN_vkDebugUtilsMessengerCallbackEXT callback,
                                                         void *user)
{
    return (VkDebugUtilsMessengerCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = types,
        .pfnUserCallback = callback,
        .pUserData = user,
    };
}

static VkDebugUtilsMessengerEXT create_messenger(VkDebugUtilsMessageTypeFlagsEXT types,
                                                 PFN_vkDebugUtilsMessengerCallbackEXT callback, void *user)
{
    const VkDebugUtilsMessengerCreateInfoEXT info = messenger_info(types, callback, user);
    VkDebugUtilsMessengerEXT messenger;
    CHECK_ALLOCATING(
        INSTANCE_FUNCTION(vkCreateDebugUtilsMessengerEXT)(device.instance, &info, NULL, &messenger));
    return messenger;
}

static void destroy_messenger(void *messenger)
{
    INSTANCE_FUNCTION(vkDestroyDebugUtilsMessengerEXT)
    (device.instance, *(VkDebugUtilsMessengerEXT *)messenger, NULL);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL count_line(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                 void *lines)
{
    (void)severity, (void)type;
    *(uint32_t *)lines += data->pMessageIdName && !strcmp(data->pMessageIdName, "Coppice");
    return VK_FALSE;
}

const uint32_t *count_error_lines(void)
{
    uint32_t *lines = allocate(1, sizeof *lines);
    DEFER_HANDLE(destroy_messenger,
                 create_messenger(VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, count_line, lines));
    return lines;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL save_line(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT type,
                                                const VkDebugUtilsMessengerCallbackDataEXT *data, void *saved)
{
    (void)severity, (void)type;
    if (data->pMessageIdName && !strcmp(data->pMessageIdName, "Coppice"))
        snprintf(saved, SAVED_MESSAGE_SIZE, "%s", data->pMessage);
    return VK_FALSE;
}

VkDebugUtilsMessengerCreateInfoEXT message_saver(void)
{
    return messenger_info(VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, save_line,
                          allocate(1, SAVED_MESSAGE_SIZE));
}

const char *save_latest_message(void)
{
    char *saved = allocate(1, SAVED_MESSAGE_SIZE);
    DEFER_HANDLE(destroy_messenger,
                 create_messenger(VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, save_line, saved));
    return saved;
}

bool validation_is_above(void)
{
    const char *place = getenv("COPPICE_TEST_VALIDATION");
    return place && !strcmp(place, "above");
}

bool validation_is_beneath(void)
{
    return getenv("COPPICE_TEST_VALIDATION") && !validation_is_above();
}

bool validation_knows(uint32_t header_version)
{
    VkLayerProperties layers[64];
    uint32_t count = getenv("COPPICE_TEST_VALIDATION") ? COUNT(layers) : 0;
    if (count)
        CHECK(vkEnumerateInstanceLayerProperties(&count, layers));
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(layers[i].layerName, VALIDATION_LAYER))
            return VK_API_VERSION_PATCH(layers[i].specVersion) >= header_version;
    return true;
}

/* Layers named by the application keep their order, the first being nearest to it. */
static Layers choose_layers(void)
{
    const char *validation = getenv("COPPICE_TEST_VALIDATION");
    const bool above = validation && !strcmp(validation, "above");
    const bool beneath = validation && !strcmp(validation, "beneath");
    REQUIRE(!validation || above || beneath, "COPPICE_TEST_VALIDATION is neither 'above' nor 'beneath'");

    Layers layers = {0};
    if (above)
        layers.names[layers.count++] = VALIDATION_LAYER;
    if (device.layered)
        layers.names[layers.count++] = OUR_LAYER;
    if (beneath)
        layers.names[layers.count++] = VALIDATION_LAYER;
    if (device.options.count_allocations || device.options.mocked || getenv("COPPICE_TEST_NO_FLOAT64"))
        layers.names[layers.count++] = TEST_LAYER;
    return layers;
}

static VkResult create_with_layers(const VkInstanceCreateInfo *info)
{
    const VkResult result = vkCreateInstance(info, device.allocator, &device.instance);
    REQUIRE(result != VK_ERROR_LAYER_NOT_PRESENT, "a layer is missing: see VK_ADD_LAYER_PATH");
    return result;
}

void instance_open(void)
{
    if (!os_environment_get("VK_COPPICE_RAY_TRACING_FORCE"))
        os_environment_set("VK_COPPICE_RAY_TRACING_FORCE", "1");
    const Layers layers = choose_layers();
    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .apiVersion = device.options.api_version ? device.options.api_version : VK_API_VERSION_1_3,
    };
    static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                             VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME};
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = device.options.instance_chain,
        .pApplicationInfo = &application,
        .enabledLayerCount = layers.count,
        .ppEnabledLayerNames = layers.names,
        .enabledExtensionCount = application.apiVersion == VK_API_VERSION_1_0 ? 2 : 1,
        .ppEnabledExtensionNames = extensions,
    };
    CHECK_ALLOCATING(create_with_layers(&info));

    device.messenger = create_messenger(VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                                            VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
                                        on_message, NULL);
    if (device.options.mocked)
        device.first_message = save_latest_message();
}

void instance_close(void)
{
    if (device.messenger)
        destroy_messenger(&device.messenger);
    vkDestroyInstance(device.instance, device.allocator);
}
