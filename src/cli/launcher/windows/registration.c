#include "cli/launcher/registration.h"

#include "cli/common/command.h"
#include "os/process/layer_registry.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static OsLayerList list_of(const struct registration *registration)
{
    return (OsLayerList){registration->for_all_users, registration->is_implicit};
}

static void require_success(int error)
{
    if (error)
        fail("cannot change the registry: %s", strerror(error));
}

void registration_add(const struct registration *registration, const char *folder)
{
    const int error = os_layer_list_add(list_of(registration), folder, registration->file_name);
    if (error == EILSEQ)
        fail("%s: the loader cannot read this path from the registry; move Coppice to one in plain ASCII, or "
             "use "
             "'coppice run'",
             folder);
    require_success(error);
    printf("registered %s\\%s\n", folder, registration->file_name);
}

bool registration_remove(const struct registration *registration)
{
    const int error = os_layer_list_remove(list_of(registration), registration->file_name);
    if (error == ENOENT)
        return false;
    require_success(error);
    printf("unregistered %s\n", registration->file_name);
    return true;
}
