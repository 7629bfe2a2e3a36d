#include "metakernel/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The least that one allocation from the host holds. Untuned. */
    CHUNK_CELLS = 512
};

typedef struct GrlChunk {
    struct GrlChunk *next;
    size_t free_cells;
    max_align_t cells[];
} GrlChunk;

void *grl_allocate(GrlContext *context, size_t size)
{
    if (context->out_of_memory)
        return NULL;
    size_t cells = size / sizeof(max_align_t) + 1;
    GrlChunk *chunk = context->chunks;
    if (!chunk || chunk->free_cells < cells) {
        size_t capacity = cells > CHUNK_CELLS ? cells : CHUNK_CELLS;
        size_t bytes = sizeof(GrlChunk) + capacity * sizeof(max_align_t);
        const GrlAllocator *allocator = &context->allocator;
        chunk = allocator->allocate ? allocator->allocate(allocator->user, bytes) : malloc(bytes);
        if (!chunk) {
            context->out_of_memory = true;
            grl_fail(context, (GrlPosition){0}, "out of memory");
            return NULL;
        }
        chunk->next = context->chunks;
        chunk->free_cells = capacity;
        context->chunks = chunk;
    }
    chunk->free_cells -= cells;
    return memset(&chunk->cells[chunk->free_cells], 0, size);
}

char *grl_format(GrlContext *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.*): it misses va_start in a file that is compiled twice. */
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = grl_allocate(context, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void grl_release(GrlContext *context)
{
    while (context->chunks) {
        GrlChunk *chunk = context->chunks;
        context->chunks = chunk->next;
        if (context->allocator.release)
            context->allocator.release(context->allocator.user, chunk);
        else
            free(chunk);
    }
}

bool grl_fail(GrlContext *context, GrlPosition position, const char *format, ...)
{
    if (context->failed)
        return false;
    context->failed = true;

    int length = 0;
    if (position.line)
        length = snprintf(context->error, sizeof context->error, "%.200s:%u:%u: error: ", position.file,
                          position.line, position.column);
    else if (position.file)
        length = snprintf(context->error, sizeof context->error, "%.200s: error: ", position.file);

    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.*): it misses va_start in a file that is compiled twice. */
    vsnprintf(context->error + length, sizeof context->error - (size_t)length, format, arguments);
    va_end(arguments);
    return false;
}
