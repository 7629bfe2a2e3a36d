#include "layer/core/hook.h"

#include <string.h>

static size_t length_without_suffix(const char *name)
{
    size_t length = strlen(name);
    const char *suffix = length > 3 ? name + length - 3 : "";
    return strcmp(suffix, "KHR") == 0 || strcmp(suffix, "EXT") == 0 ? length - 3 : length;
}

PFN_vkVoidFunction hook_find(const Hook *hooks, const char *name)
{
    size_t length = length_without_suffix(name);
    for (; hooks->name; hooks++)
        if (strncmp(hooks->name, name, length) == 0 && length_without_suffix(hooks->name) == length)
            return hooks->function;
    return NULL;
}
