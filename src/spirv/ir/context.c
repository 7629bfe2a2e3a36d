#include "spirv/ir/context.h"

#include "os/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer is told where each piece of the arena ends. */
#ifndef __has_feature
#define __has_feature(feature) 0 /* NOLINT(bugprone-reserved-identifier): clang's */
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define RED_ZONE 16u
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#define RED_ZONE 0u
#endif

enum {
    /* Below the size from which glibc maps each allocation on its own, 128 KiB. */
    CHUNK_SIZE = 32768,
    /* Trades system calls against pages that stay unused. Not tuned. */
    PREFAULT_SIZE = 8 * CHUNK_SIZE,
};

typedef struct Chunk {
    struct Chunk *next;
    size_t size;
    uint64_t data[];
} Chunk;

void context_refuse(Context *context, const char *format, ...)
{
    if (!context_ok(context))
        return;
    context->status = SPIRV_REFUSED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->result->error, sizeof context->result->error, format, arguments);
    va_end(arguments);
}

void *context_allocate_result(Context *context, size_t size)
{
    if (!context_ok(context))
        return NULL;
    /* The result may live as long as a shader module, so the scope is an object's. */
    const VkAllocationCallbacks *callbacks = context->allocator;
    void *memory = callbacks ? callbacks->pfnReallocation(callbacks->pUserData, NULL, size, sizeof(uint64_t),
                                                          VK_SYSTEM_ALLOCATION_SCOPE_OBJECT)
                             : malloc(size);
    if (!memory)
        context->status = SPIRV_OUT_OF_MEMORY;
    return memory;
}

void context_free_result(const VkAllocationCallbacks *allocator, void *memory)
{
    if (allocator)
        allocator->pfnFree(allocator->pUserData, memory);
    else
        free(memory);
}

static size_t with_padding(size_t size)
{
    return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t) + RED_ZONE;
}

static char *allocate_chunk(Context *context, size_t size)
{
    Chunk *chunk = context_allocate_result(context, sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->next = context->chunks;
    chunk->size = size;
    context->chunks = chunk;
    return (char *)chunk->data;
}

/* In this process so far. A race on it costs only time. */
static _Atomic size_t greatest_reserve;

void context_reserve(Context *context, size_t size)
{
    if (context->allocator)
        return;
    context->has_new_pages = size > greatest_reserve;
    if (context->has_new_pages) {
        greatest_reserve = size;
        /* glibc maps a size on its own until it has seen one freed, and would take this call's pages back. */
        void *volatile announcement = malloc(sizeof(Chunk) + size);
        free(announcement);
    }
    context->reserve = allocate_chunk(context, size);
    context->reserve_size = context->reserve ? size : 0;
    ASAN_POISON_MEMORY_REGION(context->reserve, context->reserve_size);
}

static void take_from_reserve(Context *context, size_t size)
{
    if (size > context->prefaulted_size) {
        const size_t wanted = size + PREFAULT_SIZE;
        context->prefaulted_size = wanted < context->reserve_size ? wanted : context->reserve_size;
        if (context->has_new_pages)
            os_prefault(context->reserve, context->prefaulted_size);
    }
    context->reserve += size;
    context->reserve_size -= size;
    context->prefaulted_size -= size;
}

static char *add_chunk(Context *context, size_t size)
{
    char *chunk = context->reserve;
    if (with_padding(size) < context->reserve_size && context_ok(context)) {
        take_from_reserve(context, with_padding(size));
        ASAN_UNPOISON_MEMORY_REGION(chunk, size);
    } else {
        chunk = allocate_chunk(context, size);
    }
    return chunk ? memset(chunk, 0, size) : NULL;
}

void *context_allocate(Context *context, size_t size)
{
    if (size == 0 || size > CHUNK_SIZE / 4)
        return add_chunk(context, size);

    const size_t taken = with_padding(size);
    if (taken > context->room_size) {
        context->room = add_chunk(context, CHUNK_SIZE);
        context->room_size = context->room ? CHUNK_SIZE : 0;
        ASAN_POISON_MEMORY_REGION(context->room, context->room_size);
    }
    char *piece = context->room;
    if (!piece || !context_ok(context))
        return NULL;
    context->room += taken;
    context->room_size -= taken;
    ASAN_UNPOISON_MEMORY_REGION(piece, size);
    return piece;
}

void context_release(Context *context)
{
    while (context->chunks) {
        Chunk *chunk = context->chunks;
        context->chunks = chunk->next;
        ASAN_UNPOISON_MEMORY_REGION(chunk->data, chunk->size);
        context_free_result(context->allocator, chunk);
    }
}
