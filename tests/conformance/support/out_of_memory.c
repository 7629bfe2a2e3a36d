#include "out_of_memory.h"

#include "os/shared_library.h"

#include <stdlib.h>
#include <string.h>

#include "out_of_memory_layer.h"

enum {
    /* No call keeps so much, unless each failure leaks. */
    MAX_LIVE = 2000
};

/* Lies just before each allocation. */
typedef struct Tag {
    void *block;
    size_t size;
    bool from_coppice;
} Tag;

static atomic_long allocations, bytes, other_bytes;
static InjectedFailures *failures;

/* Only Coppice's host allocations fail: drivers crash if theirs do. */
static bool is_coppice(const void *code)
{
    return strstr(os_path_file_name(os_shared_library_path(code)), "coppice");
}

static void account(const Tag *tag, long sign)
{
    allocations += sign * tag->from_coppice;
    *(tag->from_coppice ? &bytes : &other_bytes) += sign * (long)tag->size;
}

static void *allocate_for(const void *caller, size_t size, size_t alignment)
{
    Tag tag = {.size = size, .from_coppice = is_coppice(caller)};
    const size_t lead = alignment > 32 ? alignment : 32;
    if ((tag.from_coppice && oom_should_fail(VK_ERROR_OUT_OF_HOST_MEMORY)) ||
        !(tag.block = malloc(2 * lead + size)))
        return NULL;
    Tag *memory = (Tag *)((char *)tag.block + 2 * lead - (uintptr_t)tag.block % lead);
    memory[-1] = tag;
    account(&tag, 1);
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
    account(tag, -1);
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
    return (Usage){allocations, bytes, oom.device_objects, other_bytes};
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

static void stop_failing_allocations(void *unused)
{
    (void)unused;
    failures = NULL;
}

const InjectedFailures *start_failing_allocations(void)
{
    failures = allocate(1, sizeof *failures);
    defer(stop_failing_allocations, NULL);
    return failures;
}

static long live_count(void)
{
    return allocations + oom.device_objects;
}

void attempt_begin(Attempts *attempts)
{
    if (!failures)
        return;
    /* What a failed attempt keeps, such as a kernel, the next does not allocate. That shifts the later
     * allocations forward, so the count starts again. */
    if (live_count() > attempts->max_live)
        *attempts = (Attempts){.max_live = live_count()};
    REQUIRE(attempts->max_live < MAX_LIVE, "failed attempts leak");
    oom.countdown = ++attempts->failing_index;
}

bool attempt_hit_injected_failure(VkResult result, const char *call, const char *file, int line)
{
    const VkResult injected_error = oom.injected_error;
    oom.countdown = 0;
    oom.injected_error = VK_SUCCESS;
    if (result != injected_error)
        test_fail(file, line, "%s returned %d, not %d", call, result, injected_error);
    if (injected_error != VK_SUCCESS)
        ++*(injected_error == VK_ERROR_OUT_OF_HOST_MEMORY ? &failures->host : &failures->device);
    return injected_error != VK_SUCCESS;
}
