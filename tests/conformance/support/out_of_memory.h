/* Counting what is allocated, and failing each allocation in turn. Both need a device with
 * DeviceOptions.count_allocations. */
#ifndef CONFORMANCE_OUT_OF_MEMORY_H
#define CONFORMANCE_OUT_OF_MEMORY_H

#include "test.h"

extern const VkAllocationCallbacks counting_allocator;

/* What is live now. */
typedef struct Usage {
    long allocations, bytes, device_objects;
    /* What the driver and the loader hold, apart from the above. */
    long other_bytes;
} Usage;

Usage usage_now(void);
/* Only `other_bytes` may differ, by growing `slack` at most. */
void expect_usage(Usage expected, long slack);

typedef struct InjectedFailures {
    uint32_t host, device;
} InjectedFailures;

/* Until the test ends, CHECK_ALLOCATING makes allocations fail, and counts them here. */
const InjectedFailures *start_failing_allocations(void);

typedef struct Attempts {
    long failing_index, max_live;
} Attempts;

void attempt_begin(Attempts *attempts);
bool attempt_hit_injected_failure(VkResult result, const char *call, const char *file, int line);

/* As CHECK. After start_failing_allocations, the call is first made to fail at each of its allocations, and
 * must return that allocation's error every time. */
#define CHECK_ALLOCATING(call)                                                                               \
    do {                                                                                                     \
        Attempts attempts = {0};                                                                             \
        do                                                                                                   \
            attempt_begin(&attempts);                                                                        \
        while (attempt_hit_injected_failure(call, #call, __FILE__, __LINE__));                               \
    } while (0)

#endif
