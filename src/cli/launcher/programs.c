/* The subcommands that are separate programs, so that only they need Assimp, libpng, Bullet and Embree. */
#include "cli/common/command.h"
#include "cli/common/locations.h"
#include "cli/launcher/subcommands.h"
#include "os/process/process.h"

#include <string.h>

/* argv[0] stays the subcommand's name, which getopt_long puts in its messages. */
static _Noreturn void start_program(const char *program, const char *packages, char **argv)
{
    char folder[OS_PATH_MAX], path[2 * OS_PATH_MAX];
    if (!locate_folder(LOCATION_PROGRAMS, program, folder))
        fail("%s was not built: install %s, and build Coppice again with -D%s=enabled, on Linux", argv[0],
             packages, argv[0]);
    snprintf(path, sizeof(path), "%s/%s", folder, program);
    fail("%s: %s", path, strerror(os_process_replace(path, argv)));
}

int command_bench(int argc, char **argv)
{
    (void)argc;
    start_program("coppice-bench", "Assimp (libassimp-dev)", argv);
}

int command_render(int argc, char **argv)
{
    (void)argc;
    start_program("coppice-render", "Assimp and libpng (libassimp-dev, libpng-dev)", argv);
}
