/* Reads a module or a kernel from disk, for the tools. The library has its own embedded. */
#include "metakernel/context.h"

#include "os/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Only a guard against a wrong path: far above any module or kernel. */
    MAX_FILE_SIZE = 1 << 24
};

void *grl_read_file(GrlContext *context, const char *path, size_t *size)
{
    void *bytes;
    const int error = os_file_read(path, MAX_FILE_SIZE, &bytes, size);
    if (error) {
        grl_fail(context, (GrlPosition){.file = path}, "%s",
                 error == EFBIG ? "the file is too large" : strerror(error));
        return NULL;
    }
    void *copy = grl_allocate(context, *size);
    if (copy)
        memcpy(copy, bytes, *size);
    free(bytes);
    return copy;
}
