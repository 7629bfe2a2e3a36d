/* A libFuzzer target. The input is serialized data; what passes for valid is exported too. */
#include "cli/inspect/export.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct serialized structure;
    if (!serialized_read(&structure, data, size)) {
        if (!structure.error[0])
            abort();
        return 0;
    }
    if (structure.primitive_count > structure.header.primitive_count || !isfinite(structure.sah_cost))
        abort();
    FILE *nowhere = fopen("/dev/null", "w");
    if (!nowhere)
        abort();
    export_obj(&structure, nowhere);
    fclose(nowhere);
    serialized_release(&structure);
    return 0;
}
