#include "cli/common/command.h"
#include "cli/common/locations.h"
#include "cli/launcher/registration.h"
#include "cli/launcher/subcommands.h"

#include <stdio.h>

#define OPTIONS_HELP                                                                                         \
    "  --all-users      for every user, and for elevated programs; needs an administrator\n"                 \
    "  --help           print this text\n"

static const char install_help[] = "Usage: coppice install [--all-users]\n"
                                   "Register this copy of the layer for the current user, where it lies. It "
                                   "stays off until COPPICE=1 is set.\n\n" OPTIONS_HELP;
static const char uninstall_help[] =
    "Usage: coppice uninstall [--all-users]\n"
    "Undo 'coppice install', whichever copy it was run from.\n\n" OPTIONS_HELP;

static const struct option options[] = {
    {"all-users", no_argument, NULL, 'a'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* Those of a 64-bit layer, and of a 32-bit one. */
static const struct {
    const char *explicit_name, *implicit_name;
} manifests[] = {
    {"VkLayer_coppice_ray_tracing.json", "VkLayer_coppice_implicit.json"},
    {"VkLayer_coppice_ray_tracing_32.json", "VkLayer_coppice_implicit_32.json"},
};

static bool is_for_all_users(int argc, char **argv, const char *help)
{
    bool for_all_users = false;
    while (next_option(argc, argv, "h", options, help) != -1)
        for_all_users = true;
    if (optind < argc)
        fail_usage("unexpected argument '%s'", argv[optind]);
    return for_all_users;
}

int command_install(int argc, char **argv)
{
    const bool for_all_users = is_for_all_users(argc, argv, install_help);
    bool found = false;
    for (size_t i = 0; i < LENGTH(manifests); i++) {
        char explicit_folder[OS_PATH_MAX], implicit_folder[OS_PATH_MAX];
        if (!locate_folder(LOCATION_LAYER_MANIFEST, manifests[i].explicit_name, explicit_folder) ||
            !locate_folder(LOCATION_IMPLICIT_MANIFEST, manifests[i].implicit_name, implicit_folder))
            continue;
        registration_add(&(struct registration){manifests[i].explicit_name, false, for_all_users},
                         explicit_folder);
        registration_add(&(struct registration){manifests[i].implicit_name, true, for_all_users},
                         implicit_folder);
        found = true;
    }
    if (!found)
        fail("cannot find the layer's manifests: run the command of a package or of an installed prefix");
    puts("COPPICE=1 now enables the layer. If you move Coppice, run this again.");
    return 0;
}

int command_uninstall(int argc, char **argv)
{
    const bool for_all_users = is_for_all_users(argc, argv, uninstall_help);
    bool found = false;
    for (size_t i = 0; i < LENGTH(manifests); i++) {
        found |= registration_remove(&(struct registration){manifests[i].implicit_name, true, for_all_users});
        found |=
            registration_remove(&(struct registration){manifests[i].explicit_name, false, for_all_users});
    }
    if (!found)
        printf("'coppice install' has registered nothing for %s.\n",
               for_all_users ? "all users" : "this user");
    return 0;
}
