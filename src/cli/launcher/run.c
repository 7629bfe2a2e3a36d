#include "cli/client/instance.h"
#include "cli/common/command.h"
#include "cli/common/environment.h"
#include "cli/common/output.h"
#include "cli/launcher/layer_order.h"
#include "cli/launcher/subcommands.h"
#include "os/process/process.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* As the shell has them. */
enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

static const char help[] = "Usage: coppice run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
                           "Run a Vulkan program with the layer beneath it, and pass on its exit status.\n\n"
                           "  --force          take over even where the driver has ray queries\n"
                           "  --capture DIR    save each BLAS and TLAS it builds: up to 1000, and 1 GiB\n"
                           "  --profile        print device time per step at the end\n"
                           "  --verbose        say what the layer does with each device\n" DEVICE_HELP
                           "                   (the program finds this device first in its list)\n"
                           "  --help           print this text\n";

static const struct option options[] = {
    {"force", no_argument, NULL, 'f'},
    {"capture", required_argument, NULL, 'c'},
    {"profile", no_argument, NULL, 'p'},
    {"verbose", no_argument, NULL, 'v'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* By its whole path, as the program may change its directory. */
static void capture_into(const char *folder)
{
    output_require_folder(folder);
    char path[OS_PATH_MAX];
    int error = os_path_make_absolute(folder, path);
    if (error)
        fail("%s: %s", folder, strerror(error));
    environment_set(LAYER_SETTING("CAPTURE"), path);
}

/* The loader sorts the devices, and then Mesa's implicit layer, where it is installed, sorts them again. */
static void list_first(const char *choice)
{
    struct instance instance = instance_create_from_environment();
    const VkPhysicalDeviceProperties *device = &instance_choose_device(&instance, choice)->properties;
    char identity[32];
    snprintf(identity, sizeof(identity), "0x%x:0x%x", device->vendorID, device->deviceID);
    environment_set("VK_LOADER_DEVICE_SELECT", identity);
    environment_set("MESA_VK_DEVICE_SELECT", identity);
    instance_destroy(&instance);
}

int command_run(int argc, char **argv)
{
    /* The plus sign leaves the program's own options to it. */
    for (int option; (option = next_option(argc, argv, "+h", options, help)) != -1;) {
        if (option == 'f')
            environment_set(LAYER_SETTING("FORCE"), "1");
        else if (option == 'c')
            capture_into(optarg);
        else if (option == 'p')
            environment_set(LAYER_SETTING("PROFILE"), "1");
        else if (option == 'v')
            environment_set(LAYER_SETTING("LOG_LEVEL"), "info");
        else
            list_first(optarg);
    }
    if (optind == argc)
        fail_usage("run needs a program; see 'coppice run --help'");

    layer_order_enable_last();
    int cause = os_process_replace(argv[optind], argv + optind);
    fprintf(stderr, "coppice: %s: %s\n", argv[optind], strerror(cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}
