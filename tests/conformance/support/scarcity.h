/* Counting what is allocated, and refusing each allocation in turn. Both need a device with
 * DeviceOptions.counted. */
#ifndef CONFORMANCE_SCARCITY_H
#define CONFORMANCE_SCARCITY_H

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

typedef struct Refusals {
    uint32_t host, device;
} Refusals;

/* Until the test ends, CHECK_ALLOCATING refuses allocations, and counts them here. */
const Refusals *start_refusing(void);

typedef struct Attempts {
    long refused, most_kept;
} Attempts;

void attempt_begin(Attempts *attempts);
bool attempt_was_refused(VkResult result, const char *call, const char *file, int line);

/* As CHECK. After start_refusing, the call is first made to fail at each of its allocations, and must return
 * that allocation's error every time. */
#define CHECK_ALLOCATING(call)                                                                               \
    do {                                                                                                     \
        Attempts attempts = {0};                                                                             \
        do                                                                                                   \
            attempt_begin(&attempts);                                                                        \
        while (attempt_was_refused(call, #call, __FILE__, __LINE__));                                        \
    } while (0)

#endif
