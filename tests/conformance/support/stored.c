#include "stored.h"

#include "cli/inspect/serialized.h"

const char *stored_fault(const void *data, size_t size)
{
    static struct serialized structure;
    if (!serialized_read(&structure, data, size))
        return structure.error;
    serialized_release(&structure);
    return NULL;
}
