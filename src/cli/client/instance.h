/* A Vulkan instance, with or without the layer, and the devices that it shows. */
#ifndef COPPICE_CLI_CLIENT_INSTANCE_H
#define COPPICE_CLI_CLIENT_INSTANCE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define CHECK(call) check_result(call, #call)
void check_result(VkResult result, const char *call);

/* Whose ray tracing a device has. */
enum provider {
    PROVIDER_LAYER,
    PROVIDER_DRIVER,
    PROVIDER_COUNT,
};

/* A physical device, as one instance shows it. */
struct physical_device {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    char driver[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
    bool taken_over;
    bool limits_loops; /* a shader's loops end after 65,535 iterations in all */
    bool has_accel_structs, has_ray_queries, has_ray_pipelines, has_statistics, has_size_control;
};

/* For the caller to free. */
VkExtensionProperties *physical_device_extensions(const struct physical_device *physical_device,
                                                  uint32_t *count);

struct instance {
    VkInstance handle;
    struct physical_device *physical_devices;
    uint32_t physical_device_count;
};

/* With PROVIDER_LAYER, the layer is forced. With PROVIDER_DRIVER it is left out, even if the environment
 * names it. */
struct instance instance_create(enum provider provider);
/* With whatever layers and settings the environment names, which it leaves as they are. */
struct instance instance_create_from_environment(void);
void instance_destroy(struct instance *instance);

/* By its number or by part of its name; with null, the likeliest to be fast. */
const struct physical_device *instance_choose_device(const struct instance *instance, const char *choice);

#define DEVICE_HELP "  --device DEVICE  a number from 'coppice info', or part of a name\n"

#endif
