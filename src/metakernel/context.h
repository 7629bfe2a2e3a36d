/* The memory and the first error of one job: a parse, a load or a run. */
#ifndef COPPICE_METAKERNEL_CONTEXT_H
#define COPPICE_METAKERNEL_CONTEXT_H

#include "os/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct GrlPosition {
    const char *file;
    uint32_t line; /* From 1, or 0 for the file as a whole. */
    uint32_t column;
} GrlPosition;

typedef struct GrlAllocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} GrlAllocator;

/* All zero is a fresh context that uses malloc. */
typedef struct GrlContext {
    GrlAllocator allocator;
    struct GrlChunk *chunks;
    bool failed;
    bool out_of_memory;
    char error[512]; /* "file:line:column: error: ..." */
} GrlContext;

/* Zeroed memory that lasts until grl_release. Fails the context if there is none. */
void *grl_allocate(GrlContext *context, size_t size);
OS_PRINTF(2, 3) char *grl_format(GrlContext *context, const char *format, ...);
void grl_release(GrlContext *context);

/* Keeps the first error only, since later ones follow from it. Returns false. */
OS_PRINTF(3, 4) bool grl_fail(GrlContext *context, GrlPosition position, const char *format, ...);

/* The whole of a regular file, aligned for any type. The library and the layer do not link this. */
void *grl_read_file(GrlContext *context, const char *path, size_t *size);

#endif
