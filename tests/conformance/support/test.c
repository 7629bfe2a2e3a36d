#include "test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "buffer.h"
#include "device.h"

typedef struct Deferred {
    struct Deferred *next;
    void (*release)(void *object);
    void *object;
} Deferred;

typedef struct Test {
    char group[32];
    char name[128];
    void (*body)(void);
    Variant variant;
} Test;

enum {
    MAX_TESTS = 2048
};

Variant variant;

static Test tests[MAX_TESTS];
static size_t test_count;
static Deferred *deferred;
static char current_context[256];
static uint64_t random_state;

void test_register(const char *file, const char *name, void (*body)(void), Repeat repeat)
{
    static const Variant flags[] = {
        {.name = "no_flags"},
        {.name = "fast_trace", .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR},
        {.name = "fast_build", .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR},
        {.name = "low_memory",
         .flags = VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR |
                  VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR},
        {.name = "allow_update", .flags = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR},
    };
    const char *slash = strrchr(file, '/');
    const char *base = slash ? slash + 1 : file;
    const uint32_t runs = repeat == REPEAT_ONCE ? 1 : COUNT(flags) * (repeat == REPEAT_EACH_FLAG ? 1 : 2);

    for (uint32_t run = 0; run < runs; run++) {
        REQUIRE(test_count < MAX_TESTS, "raise MAX_TESTS");
        Test *test = &tests[test_count++];
        test->body = body;
        test->variant = flags[run % COUNT(flags)];
        test->variant.large = run >= COUNT(flags);
        snprintf(test->group, sizeof test->group, "%.*s", (int)strcspn(base, "."), base);
        snprintf(test->name, sizeof test->name, "%s%s%s%s", name, runs > 1 ? "/" : "",
                 runs > 1 ? test->variant.name : "", test->variant.large ? "/large" : "");
    }
}

void test_fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error("%s%s", current_context, current_context[0] ? ": " : "");
    vprint_error(format, arguments);
    print_error("\n");
    va_end(arguments);
    _fail(file, line);
    abort();
}

void test_succeeds(VkResult result, const char *call, const char *file, int line)
{
    if (result != VK_SUCCESS)
        test_fail(file, line, "%s returned %d", call, result);
}

void skip_unless(bool condition, const char *reason)
{
    if (condition)
        return;
    print_message("skipped: %s\n", reason);
    skip();
}

void context(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_context, sizeof current_context, format, arguments);
    va_end(arguments);
}

void defer(void (*release)(void *object), void *object)
{
    Deferred *entry = malloc(sizeof *entry);
    REQUIRE(entry, "out of memory");
    *entry = (Deferred){deferred, release, object};
    deferred = entry;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count * size + 1, 1);
    REQUIRE(memory, "out of memory");
    defer(free, memory);
    return memory;
}

void *duplicate(const void *data, size_t size)
{
    void *copy = allocate(1, size);
    return size ? memcpy(copy, data, size) : copy;
}

void release_through(void (*last)(void *object))
{
    while (deferred) {
        const Deferred entry = *deferred;
        free(deferred);
        deferred = entry.next;
        entry.release(entry.object);
        if (entry.release == last)
            return;
    }
}

void start_afresh(void)
{
    device_abandon_commands();
    release_through(NULL);
    buffers_release();
    const uint32_t faults = device_take_faults();
    REQUIRE(faults == 0, "%u broken guards or validation messages", faults);
}

void random_seed(uint64_t seed)
{
    random_state = seed * 0x9E3779B97F4A7C15u;
}

/* The high half of Knuth's MMIX congruential generator. */
uint32_t random_bits(void)
{
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 32);
}

uint32_t random_below(uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits() * limit >> 32);
}

float random_between(float low, float high)
{
    return low + (high - low) * (float)(random_bits() >> 8) * 0x1p-24f;
}

static void run_body(void **state)
{
    const Test *test = *state;
    variant = test->variant;
    current_context[0] = '\0';
    random_seed(1);
    test->body();
}

static int end_test(void **state)
{
    (void)state;
    start_afresh();
    return 0;
}

/* Runs the tests from `first` on that share its group, and returns how many they are. */
static size_t run_group(size_t first, const char *wanted, int *failures, bool *found)
{
    static struct CMUnitTest units[MAX_TESTS];
    const char *group = tests[first].group;
    size_t count = 0;
    for (Test *test = &tests[first]; first + count < test_count && !strcmp(test->group, group); test++)
        units[count++] = (struct CMUnitTest){test->name, run_body, NULL, end_test, test};

    if (!strcmp(wanted, "all") || !strcmp(wanted, group)) {
        print_message("Group %s\n", group);
        *failures += _cmocka_run_group_tests(group, units, count, NULL, NULL);
        *found = true;
    }
    return count;
}

int main(int argc, char **argv)
{
    const char *wanted = argc > 1 ? argv[1] : "all";
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);

    device_open(&(DeviceOptions){0});
    print_message("Device %s, subgroups of %u\n", device.properties.deviceName, device.subgroup_size);
    int failures = 0;
    bool found = false;
    for (size_t first = 0; first < test_count;)
        first += run_group(first, wanted, &failures, &found);
    release_through(NULL);
    device_close();

    if (!found) {
        print_error("usage: %s [GROUP [PATTERN]]\ngroups: all", argv[0]);
        for (size_t i = 0; i < test_count; i++)
            if (i == 0 || strcmp(tests[i].group, tests[i - 1].group) != 0)
                print_error(" %s", tests[i].group);
        print_error("\n");
        return 2;
    }
    print_message("%d tests failed\n", failures);
    return failures || device_take_faults() ? EXIT_FAILURE : EXIT_SUCCESS;
}
