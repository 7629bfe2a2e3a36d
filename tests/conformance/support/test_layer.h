/* A layer for beneath Coppice, which stands in for what no driver at hand does. The suite links the very
 * library that the loader opens, so both see the same variables. It serves one instance and one device at a
 * time. */
#ifndef CONFORMANCE_TEST_LAYER_H
#define CONFORMANCE_TEST_LAYER_H

#include <string.h>
#include <vulkan/vulkan_core.h>

#define TEST_LAYER "VK_LAYER_COPPICE_test"

/* The rest is for the layer's own files. A device's calls go through out_of_memory_layer.c first, and then
 * the mock driver. */
extern PFN_vkGetDeviceProcAddr next_device_function;

PFN_vkVoidFunction oom_device_function(VkDevice device, const char *name);
PFN_vkVoidFunction mock_device_function(VkDevice device, const char *name);
/* These two give NULL for a function that the mock driver leaves alone. */
PFN_vkVoidFunction mock_address_command(const char *name);
PFN_vkVoidFunction mock_instance_function(const char *name);
void mock_load(PFN_vkGetInstanceProcAddr next, VkInstance instance);
void mock_note_device(const VkDeviceCreateInfo *info);

#define RETURN_IF_NAMED(function)                                                                            \
    if (!strcmp(name, "vk" #function))                                                                       \
        return (PFN_vkVoidFunction)(function);

#endif
