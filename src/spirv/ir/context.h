/* What the modules and passes of one call share: an arena, and the first failure. After a failure every
 * function may run on and does no harm, so only loops and the end need to look. */
#ifndef COPPICE_SPIRV_CONTEXT_H
#define COPPICE_SPIRV_CONTEXT_H

#include "os/compiler.h"
#include "spirv/lower.h"

#include <stdbool.h>

#define LENGTH_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

typedef struct Context {
    const VkAllocationCallbacks *allocator;
    SpirvResult *result;
    SpirvStatus status; /* SPIRV_LOWERED until something fails */
    struct Chunk *chunks;
    char *room; /* what is left of the current chunk */
    size_t room_size;
    char *reserve; /* what is left of context_reserve's memory */
    size_t reserve_size;
    size_t prefaulted_size; /* of that */
    bool has_new_pages;     /* no earlier context is likely to have left the reserve's */
} Context;

static inline bool context_ok(const Context *context)
{
    return context->status == SPIRV_LOWERED;
}

OS_PRINTF(2, 3) void context_refuse(Context *context, const char *format, ...);

/* Zeroed memory that lasts until context_release, or NULL after a failure. */
void *context_allocate(Context *context, size_t size);
/* Unless the application allocates, takes so much for the arena at once, and touches only what gets used.
 * glibc keeps the pages of a large allocation for the next, but gives those of many small ones back, and
 * faulting them in again doubles the time. */
void context_reserve(Context *context, size_t size);
void context_release(Context *context);

/* Memory outside the arena, for the result. */
void *context_allocate_result(Context *context, size_t size);
void context_free_result(const VkAllocationCallbacks *allocator, void *memory);

#endif
