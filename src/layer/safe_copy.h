/* Reads memory whose extent is not known. */
#ifndef COPPICE_LAYER_SAFE_COPY_H
#define COPPICE_LAYER_SAFE_COPY_H

#include <stddef.h>

enum {
    /* No page is smaller. */
    SAFE_COPY_SIZE = 4096
};

/* Copies SAFE_COPY_SIZE bytes, or those before the first page that cannot be read, and returns how many. */
size_t safe_copy(void *destination, const void *source);

#endif
