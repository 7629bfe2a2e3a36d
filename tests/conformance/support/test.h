/* Declaring tests, and owning what they make. A test's group is the name of its file. */
#ifndef CONFORMANCE_TEST_H
#define CONFORMANCE_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "layer/core/newer_vulkan.h"
#include "os/compiler.h"
#include "support/system.h"

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

/* One run of a test that is repeated for several ways of building. */
typedef struct Variant {
    const char *name;
    /* Added to the flags of every acceleration structure. */
    VkBuildAccelerationStructureFlagsKHR flags;
    /* Asks the test for more primitives than one workgroup builds. */
    bool large;
} Variant;

extern Variant variant;

typedef enum Repeat {
    REPEAT_ONCE,
    REPEAT_EACH_FLAG,
    REPEAT_EACH_FLAG_AND_SIZE,
} Repeat;

void test_register(const char *file, const char *name, void (*body)(void), Repeat repeat);

#define TEST_REPEATED(name, repeat)                                                                          \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        test_register(__FILE__, #name, name, repeat);                                                        \
    }                                                                                                        \
    static void name(void)

#define TEST(name) TEST_REPEATED(name, REPEAT_ONCE)
#define TEST_EACH_FLAG(name) TEST_REPEATED(name, REPEAT_EACH_FLAG)
#define TEST_EACH_BUILDER(name) TEST_REPEATED(name, REPEAT_EACH_FLAG_AND_SIZE)

OS_PRINTF(3, 4) _Noreturn void test_fail(const char *file, int line, const char *format, ...);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, __VA_ARGS__))

void test_succeeds(VkResult result, const char *call, const char *file, int line);
#define CHECK(call) test_succeeds(call, #call, __FILE__, __LINE__)

void skip_unless(bool condition, const char *reason);

/* Names the case that a loop has reached. A failure prints it. */
OS_PRINTF(1, 2) void context(const char *format, ...);

/* Calls release(object) when the test ends, however it ends; the last deferred goes first. */
void defer(void (*release)(void *object), void *object);
/* The same for a non-dispatchable handle, which may not fit a pointer. `release` gets its address. */
#define DEFER_HANDLE(release, handle)                                                                        \
    defer(release, duplicate(&(uint64_t){(uint64_t)(handle)}, sizeof(uint64_t)))
/* Does so now, back to the latest use of `last`. */
void release_through(void (*last)(void *object));
/* The second releases what was deferred since the first. */
void begin_scope(void);
void end_scope(void);

/* Zeroed memory, and a copy, that last until the test ends. */
void *allocate(size_t count, size_t size);
void *duplicate(const void *data, size_t size);

/* These last until the test ends too. The folder's name is in no code page but UTF-8. */
const char *temporary_folder(void);
const char *path_in(const char *folder, const char *name);
void set_variable(const char *name, const char *value);

/* Checks the guards and releases all that the test has made. A long loop calls it between cases. */
void reset_test_state(void);

/* Every test starts from the same seed. */
void random_seed(uint64_t seed);
uint32_t random_bits(void);
uint32_t random_below(uint32_t limit);
float random_between(float low, float high);

#endif
