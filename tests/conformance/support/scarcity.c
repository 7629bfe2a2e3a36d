#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "scarcity.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "scarcity_layer.h"

enum {
    /* No call keeps so much, unless each failure leaks. */
    MOST_KEPT = 2000
};

/* Lies just before each allocation. */
typedef struct Tag {
    void *block;
    size_t size;
    bool coppices;
} Tag;

static atomic_long allocations, bytes, other_bytes;
static Refusals *refusals;

/* Only Coppice is refused host memory: drivers crash without it. */
static bool is_coppice(const void *code)
{
    Dl_info info;
    const char *slash = dladdr(code, &info) ? strrchr(info.dli_fname, '/') : NULL;
    return slash && strstr(slash, "coppice");
}

static void tally(const Tag *tag, long sign)
{
    allocations += sign * tag->coppices;
    *(tag->coppices ? &bytes : &other_bytes) += sign * (long)tag->size;
}

static void *allocate_for(const void *caller, size_t size, size_t alignment)
{
    Tag tag = {.size = size, .coppices = is_coppice(caller)};
    const size_t lead = alignment > 32 ? alignment : 32;
    if ((tag.coppices && scarcity_refuses(VK_ERROR_OUT_OF_HOST_MEMORY)) ||
        posix_memalign(&tag.block, lead, lead + size) != 0)
        return NULL;
    Tag *memory = (Tag *)((char *)tag.block + lead);
    memory[-1] = tag;
    tally(&tag, 1);
    return memory;
}

static void *counted_allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    (void)user, (void)scope;
    return allocate_for(__builtin_return_address(0), size, alignment);
}

static void counted_free(void *user, void *memory)
{
    (void)user;
    if (!memory)
        return;
    const Tag *tag = (Tag *)memory - 1;
    tally(tag, -1);
    free(tag->block);
}

static void *counted_reallocate(void *user, void *old, size_t size, size_t alignment,
                                VkSystemAllocationScope scope)
{
    (void)scope;
    void *memory = size ? allocate_for(__builtin_return_address(0), size, alignment) : NULL;
    if (memory && old)
        memcpy(memory, old, size < ((Tag *)old)[-1].size ? size : ((Tag *)old)[-1].size);
    if (memory || !size)
        counted_free(user, old);
    return memory;
}

const VkAllocationCallbacks counting_allocator = {
    .pfnAllocation = counted_allocate, .pfnReallocation = counted_reallocate, .pfnFree = counted_free};

Usage usage_now(void)
{
    return (Usage){allocations, bytes, scarcity.device_objects, other_bytes};
}

void expect_usage(Usage expected, long slack)
{
    const Usage now = usage_now();
    REQUIRE(now.allocations == expected.allocations && now.bytes == expected.bytes &&
                now.device_objects == expected.device_objects &&
                now.other_bytes <= expected.other_bytes + slack,
            "grown by %ld bytes in %ld allocations, %ld device objects, and %ld bytes of the driver's",
            now.bytes - expected.bytes, now.allocations - expected.allocations,
            now.device_objects - expected.device_objects, now.other_bytes - expected.other_bytes);
}

static void stop_refusing(void *unused)
{
    (void)unused;
    refusals = NULL;
}

const Refusals *start_refusing(void)
{
    refusals = allocate(1, sizeof *refusals);
    defer(stop_refusing, NULL);
    return refusals;
}

static long kept(void)
{
    return allocations + scarcity.device_objects;
}

void attempt_begin(Attempts *attempts)
{
    if (!refusals)
        return;
    /* What a failed attempt keeps, such as a kernel, the next does not allocate. That shifts the later
     * allocations forward, so the count starts again. */
    if (kept() > attempts->most_kept)
        *attempts = (Attempts){.most_kept = kept()};
    REQUIRE(attempts->most_kept < MOST_KEPT, "failed attempts leak");
    scarcity.countdown = ++attempts->refused;
}

bool attempt_was_refused(VkResult result, const char *call, const char *file, int line)
{
    const VkResult refusal = scarcity.refusal;
    scarcity.countdown = 0;
    scarcity.refusal = VK_SUCCESS;
    if (result != refusal)
        test_fail(file, line, "%s returned %d, not %d", call, result, refusal);
    if (refusal != VK_SUCCESS)
        ++*(refusal == VK_ERROR_OUT_OF_HOST_MEMORY ? &refusals->host : &refusals->device);
    return refusal != VK_SUCCESS;
}
