#include "test.h"

#include <signal.h>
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
#ifndef _WIN32
static struct sigaction on_crash;
#endif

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
    /* Going on could leave a shared GPU unusable. */
    if (result == VK_ERROR_DEVICE_LOST) {
        print_error("%s lost the device: no more tests are run\n", call);
        _Exit(EXIT_FAILURE);
    }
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

static void remove_folder(void *path)
{
    assert_int_equal(os_temporary_folder_remove(path), 0);
}

const char *temporary_folder(void)
{
    char *parent = allocate(OS_PATH_MAX, 1);
    assert_int_equal(os_temporary_folder_create(parent), 0);
    defer(remove_folder, parent);
    const char *folder = path_in(parent, "d\xc3\xa9j\xc3\xa0 \xe6\x9c\xa8");
    assert_int_equal(os_folder_create(folder), 0);
    return folder;
}

const char *path_in(const char *folder, const char *name)
{
    char *path = allocate(OS_PATH_MAX, 1);
    snprintf(path, OS_PATH_MAX, "%s/%s", folder, name);
    return path;
}

static void restore_variable(void *name_and_value)
{
    const char **saved = name_and_value;
    os_environment_set(saved[0], saved[1]);
}

void set_variable(const char *name, const char *value)
{
    const char *old = os_environment_get(name),
               *saved[] = {name, old ? duplicate(old, strlen(old) + 1) : NULL};
    defer(restore_variable, duplicate(saved, sizeof saved));
    assert_int_equal(os_environment_set(name, value), 0);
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

static void scope_mark(void *unused)
{
    (void)unused;
}

void begin_scope(void)
{
    defer(scope_mark, NULL);
}

void end_scope(void)
{
    release_through(scope_mark);
}

void reset_test_state(void)
{
    device_abandon_commands();
    release_through(NULL);
    buffers_release();
    device.has_deserialized = false;
    const uint32_t errors = device_take_errors();
    REQUIRE(errors == 0, "%u overwritten guards or validation messages", errors);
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
    return (uint32_t)(((uint64_t)random_bits() * limit) >> 32);
}

float random_between(float low, float high)
{
    return low + (high - low) * (float)(random_bits() >> 8) * 0x1p-24f;
}

static void run_body(void **state)
{
    const Test *test = *state;
    /* cmocka would go on after a crash, and hang on a lock that the loader still holds. */
#ifdef _WIN32
    signal(SIGSEGV, SIG_DFL);
#else
    sigaction(SIGSEGV, &on_crash, NULL);
#endif
    variant = test->variant;
    current_context[0] = '\0';
    random_seed(1);
    test->body();
}

static int end_test(void **state)
{
    (void)state;
    reset_test_state();
    return 0;
}

static int run_group(const char *group)
{
    static struct CMUnitTest units[MAX_TESTS];
    size_t count = 0;
    for (Test *test = tests; test < tests + test_count; test++)
        if (!strcmp(test->group, group))
            units[count++] = (struct CMUnitTest){test->name, run_body, NULL, end_test, test};
    print_message("Group %s\n", group);
    return _cmocka_run_group_tests(group, units, count, NULL, NULL);
}

/* Returns how many groups there are. */
static size_t list_groups(const char **groups)
{
    size_t count = 0;
    for (const Test *test = tests; test < tests + test_count; test++)
        if (!count || strcmp(test->group, groups[count - 1]) != 0)
            groups[count++] = test->group;
    return count;
}

static int usage(const char *program, const char *const *groups, size_t count)
{
    print_error("usage: %s [GROUP,... [PATTERN]]\ngroups: all", program);
    for (size_t i = 0; i < count; i++)
        print_error(" %s", groups[i]);
    print_error("\n");
    return 2;
}

int main(int argc, char **argv)
{
    static const char *groups[MAX_TESTS];
    static bool wanted[MAX_TESTS];
    const size_t count = list_groups(groups);
    char all[] = "all";
    for (char *name = strtok(argc > 1 ? argv[1] : all, ","); name; name = strtok(NULL, ",")) {
        bool known = false;
        for (size_t i = 0; i < count; i++)
            if (!strcmp(name, all) || !strcmp(name, groups[i]))
                known = wanted[i] = true;
        if (!known)
            return usage(argv[0], groups, count);
    }
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);

#ifndef _WIN32
    sigaction(SIGSEGV, NULL, &on_crash);
#endif
    device_open(&(DeviceOptions){0});
    print_message("Device %s, subgroups of %u\n", device.properties.deviceName, device.subgroup_size);
    int failures = 0;
    for (size_t i = 0; i < count; i++)
        failures += wanted[i] ? run_group(groups[i]) : 0;
    release_through(NULL);
    close_ray_device();
    device_close();

    print_message("%d tests failed\n", failures);
    return failures || device_take_errors() ? EXIT_FAILURE : EXIT_SUCCESS;
}
