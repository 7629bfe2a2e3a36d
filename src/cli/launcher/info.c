#include "cli/client/instance.h"
#include "cli/common/command.h"
#include "cli/common/environment.h"
#include "cli/common/json.h"
#include "cli/launcher/subcommands.h"
#include "coppice/coppice.h"
#include "layer/device/hidden_extensions.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: coppice info [OPTION]...\n"
    "List the devices, whether the layer steps aside, takes over or cannot, and what it hides.\n\n"
    "  --json           print JSON\n" DEVICE_HELP "  --help           print this text\n";

static const struct option options[] = {
    {"json", no_argument, NULL, 'j'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* What both forms of the output say of a device. */
struct description {
    uint32_t number;
    const struct physical_device *native;
    char vulkan_version[16];
    const char *lacks;       /* NULL if the layer can take over */
    HiddenExtension *hidden; /* when it does; for the caller to free */
    uint32_t hidden_count;
};

static struct description describe(const struct instance *native, const struct instance *forced,
                                   uint32_t number)
{
    struct description description = {.number = number, .native = &native->physical_devices[number]};
    const uint32_t version = description.native->properties.apiVersion;
    snprintf(description.vulkan_version, sizeof(description.vulkan_version), "%u.%u.%u",
             VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    if (!forced->physical_devices[number].taken_over) {
        const char *missing =
            coppice_missing_requirement(native->handle, description.native->handle, vkGetInstanceProcAddr);
        description.lacks = missing ? missing : "an extension that 'coppice run --verbose' names";
        return description;
    }
    uint32_t count;
    VkExtensionProperties *extensions = physical_device_extensions(description.native, &count);
    description.hidden = allocate(count, sizeof(*description.hidden));
    for (uint32_t i = 0; i < count; i++) {
        const HiddenExtension *hidden = hidden_extension_named(extensions[i].extensionName);
        if (hidden)
            description.hidden[description.hidden_count++] = *hidden;
    }
    free(extensions);
    return description;
}

static const char *describe_native_support(const struct physical_device *native)
{
    if (native->taken_over)
        return "no ray queries; the rest is hidden, as the loader's own settings enable the layer";
    if (native->has_ray_queries)
        return native->has_ray_pipelines ? "ray queries and ray pipelines" : "ray queries";
    return native->has_ray_pipelines ? "ray pipelines, but no ray queries" : "no ray tracing";
}

static const char *describe_takeover(const struct physical_device *native)
{
    if (native->has_ray_queries)
        return "steps aside, as the driver has ray queries; --force makes it take over";
    if (native->has_ray_pipelines)
        return "takes over, as the driver has no ray queries, and replaces the driver's ray pipelines";
    return "takes over, as the driver has no ray queries";
}

static void print_device(const struct description *description)
{
    const struct physical_device *native = description->native;
    printf("%u: %s\n", description->number, native->properties.deviceName);
    printf("   driver  %s, Vulkan %s\n", native->driver, description->vulkan_version);
    printf("   has     %s\n", describe_native_support(native));
    if (description->lacks)
        printf("   layer   %s, as the device lacks %s\n",
               native->has_ray_queries ? "steps aside, and cannot be forced" : "cannot take over",
               description->lacks);
    else
        printf("   layer   %s\n", describe_takeover(native));
    for (uint32_t i = 0; i < description->hidden_count; i++)
        printf("   hides   %s%s: %s\n", description->hidden[i].name,
               native->has_ray_queries ? ", if forced" : "", description->hidden[i].reason);
    if (native->limits_loops)
        puts("   limit   loops end after 65,535 iterations: past some hundreds of rays, an invocation "
             "silently loses hits");
}

static json_t *device_to_json(const struct description *description)
{
    const struct physical_device *native = description->native;
    const char *unless_aside = description->lacks ? "cannot_take_over" : "takes_over";
    json_t *hides = json_object(), *device = json_object();
    for (uint32_t i = 0; i < description->hidden_count; i++)
        add_json_member(hides, description->hidden[i].name, text_to_json(description->hidden[i].reason));

    add_json_member(device, "number", json_integer(description->number));
    add_json_member(device, "name", text_to_json(native->properties.deviceName));
    add_json_member(device, "driver", text_to_json(native->driver));
    add_json_member(device, "vulkan", text_to_json(description->vulkan_version));
    add_json_member(device, "has_ray_queries", json_boolean(native->has_ray_queries));
    add_json_member(device, "has_ray_pipelines",
                    native->taken_over ? json_null() : json_boolean(native->has_ray_pipelines));
    add_json_member(device, "layer", text_to_json(native->has_ray_queries ? "steps_aside" : unless_aside));
    add_json_member(device, "lacks", description->lacks ? text_to_json(description->lacks) : json_null());
    add_json_member(device, "hides", hides);
    add_json_member(device, "limits_loops", json_boolean(native->limits_loops));
    return device;
}

int command_info(int argc, char **argv)
{
    const char *choice = NULL;
    bool json = false;
    for (int option; (option = next_option(argc, argv, "h", options, help)) != -1;) {
        if (option == 'j')
            json = true;
        else
            choice = optarg;
    }
    if (optind < argc)
        fail_usage("unexpected argument '%s'", argv[optind]);

    environment_set(LAYER_SETTING("LOG_LEVEL"), "error"); /* or the layer would say it all again */
    struct instance native = instance_create(PROVIDER_DRIVER);
    const struct physical_device *chosen = choice ? instance_choose_device(&native, choice) : NULL;
    struct instance forced = instance_create(PROVIDER_LAYER);
    json_t *devices = json ? create_json_array() : NULL;
    for (uint32_t i = 0; i < native.physical_device_count && i < forced.physical_device_count; i++) {
        if (chosen && &native.physical_devices[i] != chosen)
            continue;
        const struct description description = describe(&native, &forced, i);
        if (json)
            add_json_element(devices, device_to_json(&description));
        else
            print_device(&description);
        free(description.hidden);
    }

    const bool implicit = environment_has_layer(IMPLICIT_LAYER_NAME);
    if (json) {
        json_t *root = json_object();
        add_json_member(root, "version", text_to_json(COPPICE_VERSION));
        add_json_member(root, "devices", devices);
        add_json_member(root, "implicit_manifest_found", json_boolean(implicit));
        print_json(root, false);
    } else {
        puts(implicit ? "COPPICE=1 enables the layer."
                      : "COPPICE=1 does nothing, as the loader does not find the implicit manifest.");
    }
    instance_destroy(&forced);
    instance_destroy(&native);
    return 0;
}
