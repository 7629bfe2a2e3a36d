#include "stored.h"

#include "cli/inspect/serialized.h"

const char *stored_error(const void *data, size_t size)
{
    static struct serialized structure;
    if (!serialized_read(&structure, data, size))
        return structure.error;
    serialized_release(&structure);
    return NULL;
}

unsigned stored_depth(const void *data, size_t size)
{
    struct serialized structure;
    if (!serialized_read(&structure, data, size))
        return 0;
    const unsigned depth = structure.depth;
    serialized_release(&structure);
    return depth;
}
