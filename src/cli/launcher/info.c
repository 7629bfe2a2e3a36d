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

static const char *own_ray_tracing(const struct adapter *plain)
{
    if (plain->taken_over)
        return "no ray queries; the rest is hidden, as the loader's own settings enable the layer";
    if (plain->has_queries)
        return plain->has_pipelines ? "ray queries and ray pipelines" : "ray queries";
    return plain->has_pipelines ? "ray pipelines, but no ray queries" : "no ray tracing";
}

static void print_obstacle(VkInstance instance, const struct adapter *plain)
{
    const char *missing = coppice_missing_requirement(instance, plain->handle, vkGetInstanceProcAddr);
    printf("   layer   %s, as the device lacks %s\n",
           plain->has_queries ? "steps aside, and cannot be forced" : "cannot take over",
           missing ? missing : "an extension that 'coppice run --verbose' names");
}

static const char *verdict(const struct adapter *plain)
{
    if (plain->has_queries)
        return "steps aside, as the driver has ray queries; --force makes it take over";
    if (plain->has_pipelines)
        return "takes over, as the driver has no ray queries, and hides the driver's ray pipelines";
    return "takes over, as the driver has no ray queries";
}

static void print_hidden(const struct adapter *plain)
{
    uint32_t count;
    VkExtensionProperties *extensions = adapter_extensions(plain, &count);
    for (uint32_t i = 0; i < count; i++) {
        const HiddenExtension *hidden = hidden_extension_named(extensions[i].extensionName);
        if (hidden)
            printf("   hides   %s%s: %s\n", hidden->name, plain->has_queries ? ", if forced" : "",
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
    struct instance plain = instance_create(PROVIDER_DRIVER);
    const struct adapter *chosen = choice ? instance_choose(&plain, choice) : NULL;
    struct instance forced = instance_create(PROVIDER_LAYER);
    for (uint32_t i = 0; i < plain.adapter_count && i < forced.adapter_count; i++) {
        const struct adapter *adapter = &plain.adapters[i];
        if (chosen && adapter != chosen)
            continue;
        uint32_t version = adapter->properties.apiVersion;
        printf("%u: %s\n", i, adapter->properties.deviceName);
        printf("   driver  %s, Vulkan %u.%u.%u\n", adapter->driver, VK_API_VERSION_MAJOR(version),
               VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
        printf("   has     %s\n", own_ray_tracing(adapter));
        if (forced.adapters[i].taken_over) {
            printf("   layer   %s\n", verdict(adapter));
            print_hidden(adapter);
        } else {
            print_obstacle(plain.handle, adapter);
        }
        if (adapter->limits_loops)
            puts("   limit   loops end after 65,535 iterations: past some hundreds of rays, an invocation "
                 "silently loses hits");
    }
    instance_destroy(&forced);
    instance_destroy(&plain);
    return 0;
}
