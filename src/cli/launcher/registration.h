/* Shows the loader a manifest that lies where it would not look. Each function prints what it has done, or
 * fails. */
#ifndef COPPICE_CLI_LAUNCHER_REGISTRATION_H
#define COPPICE_CLI_LAUNCHER_REGISTRATION_H

#include <stdbool.h>

struct registration {
    const char *file_name;
    bool is_implicit, for_all_users;
};

/* It replaces that of another copy of Coppice. */
void registration_add(const struct registration *registration, const char *folder);

/* False if there was none. */
bool registration_remove(const struct registration *registration);

#endif
