#include "cli/command.h"
#include "cli/environment.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* As the shell has them. */
enum {
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

static const char help[] = "Usage: coppice run [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
                           "Run a Vulkan program with the layer beneath it, and pass on its exit status.\n\n"
                           "  --force    take over even where the driver has ray queries\n"
                           "  --profile  print device time per step when a device is destroyed\n"
                           "  --verbose  say what the layer does with each device\n"
                           "  --help     print this text\n";

static const struct option options[] = {
    {"force", no_argument, NULL, 'f'},
    {"profile", no_argument, NULL, 'p'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

int command_run(int argc, char **argv)
{
    /* The plus sign leaves the program's own options to it. */
    for (int option; (option = next_option(argc, argv, "+h", options, help)) != -1;) {
        if (option == 'f')
            environment_set(LAYER_SETTING("FORCE"), "1");
        else if (option == 'p')
            environment_set(LAYER_SETTING("PROFILE"), "1");
        else
            environment_set(LAYER_SETTING("LOG_LEVEL"), "info");
    }
    if (optind == argc)
        fail_usage("run needs a program; see 'coppice run --help'");

    environment_find_layer();
    environment_append("VK_INSTANCE_LAYERS", LAYER_NAME);
    execvp(argv[optind], argv + optind);

    int cause = errno;
    fprintf(stderr, "coppice: %s: %s\n", argv[optind], strerror(cause));
    return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}
