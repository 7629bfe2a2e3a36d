#include "cli/common/command.h"
#include "cli/launcher/subcommands.h"
#include "os/process/process.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", command_run, "run a Vulkan program with the layer beneath it"},
    {"install", command_install, "register the layer for this user, so that COPPICE=1 enables it"},
    {"uninstall", command_uninstall, "undo that"},
    {"render", command_render, "path-trace a mesh, or the built-in scene, to a PNG file"},
    {"bench", command_bench, "time the layer beside the driver's own ray tracing"},
    {"info", command_info, "list the devices, and what the layer does with each"},
    {"inspect", command_inspect, "validate, describe and export a serialized BLAS or TLAS, or sum up many"},
    {"lower", command_lower, "rewrite a shader's ray queries for the library, without the layer"},
    {"metakernel", command_metakernel, "check a metakernel file, or print the steps of a build"},
};

static void print_help(FILE *stream)
{
    fputs("Usage: coppice COMMAND [OPTION]...\n"
          "Ray tracing for Vulkan devices, by compute shaders alone.\n\n",
          stream);
    for (size_t i = 0; i < LENGTH(commands); i++)
        fprintf(stream, "  %-12s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'coppice COMMAND --help' lists a command's options; 'coppice --version' prints the version.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(argv[0], "--version") == 0) {
        puts("coppice " COPPICE_VERSION);
        return 0;
    }
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    fail_usage("unknown command '%s'; see 'coppice --help'", argv[0]);
}

int main(int argc, char **argv)
{
    const int error = os_process_begin(&argc, &argv);
    if (error)
        fail("%s", strerror(error));
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    return finish_command(dispatch(argc - 1, argv + 1));
}
