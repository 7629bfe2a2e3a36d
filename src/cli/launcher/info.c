#include "cli/client/instance.h"
#include "cli/common/command.h"
#include "cli/common/environment.h"
#include "cli/launcher/subcommands.h"
#include "coppice/coppice.h"
#include "layer/device/hidden_extensions.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] = "Usage: coppice info [OPTION]...\n"
                           "List the devices, whether the layer steps aside, takes over or cannot, and what "
                           "it hides.\n\n" DEVICE_HELP "  --help           print this text\n";

static const struct option options[] = {
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const char *describe_native_support(const struct physical_device *native)
{
    if (native->taken_over)
        return "no ray queries; the rest is hidden, as the loader's own settings enable the layer";
    if (native->has_ray_queries)
        return native->has_ray_pipelines ? "ray queries and ray pipelines" : "ray queries";
    return native->has_ray_pipelines ? "ray pipelines, but no ray queries" : "no ray tracing";
}

static void print_missing_requirement(VkInstance instance, const struct physical_device *native)
{
    const char *missing = coppice_missing_requirement(instance, native->handle, vkGetInstanceProcAddr);
    printf("   layer   %s, as the device lacks %s\n",
           native->has_ray_queries ? "steps aside, and cannot be forced" : "cannot take over",
           missing ? missing : "an extension that 'coppice run --verbose' names");
}

static const char *describe_takeover(const struct physical_device *native)
{
    if (native->has_ray_queries)
        return "steps aside, as the driver has ray queries; --force makes it take over";
    if (native->has_ray_pipelines)
        return "takes over, as the driver has no ray queries, and replaces the driver's ray pipelines";
    return "takes over, as the driver has no ray queries";
}

static void print_hidden(const struct physical_device *native)
{
    uint32_t count;
    VkExtensionProperties *extensions = physical_device_extensions(native, &count);
    for (uint32_t i = 0; i < count; i++) {
        const HiddenExtension *hidden = hidden_extension_named(extensions[i].extensionName);
        if (hidden)
            printf("   hides   %s%s: %s\n", hidden->name, native->has_ray_queries ? ", if forced" : "",
                   hidden->reason);
    }
    free(extensions);
}

int command_info(int argc, char **argv)
{
    const char *choice = NULL;
    while (next_option(argc, argv, "h", options, help) != -1)
        choice = optarg;
    if (optind < argc)
        fail_usage("unexpected argument '%s'", argv[optind]);

    environment_set(LAYER_SETTING("LOG_LEVEL"), "error"); /* or the layer would say it all again */
    struct instance native = instance_create(PROVIDER_DRIVER);
    const struct physical_device *chosen = choice ? instance_choose_device(&native, choice) : NULL;
    struct instance forced = instance_create(PROVIDER_LAYER);
    for (uint32_t i = 0; i < native.physical_device_count && i < forced.physical_device_count; i++) {
        const struct physical_device *physical_device = &native.physical_devices[i];
        if (chosen && physical_device != chosen)
            continue;
        uint32_t version = physical_device->properties.apiVersion;
        printf("%u: %s\n", i, physical_device->properties.deviceName);
        printf("   driver  %s, Vulkan %u.%u.%u\n", physical_device->driver, VK_API_VERSION_MAJOR(version),
               VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
        printf("   has     %s\n", describe_native_support(physical_device));
        if (forced.physical_devices[i].taken_over) {
            printf("   layer   %s\n", describe_takeover(physical_device));
            print_hidden(physical_device);
        } else {
            print_missing_requirement(native.handle, physical_device);
        }
        if (physical_device->limits_loops)
            puts("   limit   loops end after 65,535 iterations: past some hundreds of rays, an invocation "
                 "silently loses hits");
    }
    puts(environment_has_layer(IMPLICIT_LAYER_NAME)
             ? "COPPICE=1 enables the layer."
             : "COPPICE=1 does nothing, as the loader does not find the implicit manifest.");
    instance_destroy(&forced);
    instance_destroy(&native);
    return 0;
}
