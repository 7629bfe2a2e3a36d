/* Kernels are compiled before their first use, through a pipeline cache that programs share. */
#include "os/clock.h"
#include "os/file_writer.h"
#include "support/mock.h"

#include <signal.h>
#include <stdlib.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif

static const char *folder;
static char file[OS_PATH_MAX];

static void use_empty_cache(void)
{
    const char *parent = temporary_folder();
    set_variable(CACHE_VARIABLE, parent);
    folder = path_in(parent, "coppice");
}

/* Counts the layer's files, and leaves one in `file`. */
static size_t find_files(void)
{
    return count_files(folder, "", file);
}

/* Flips a bit of a byte, where -1 is the last, and keeps at most `max_size` bytes. */
static void damage_file(long offset, size_t max_size)
{
    void *bytes;
    size_t size;
    assert_int_equal(os_file_read(file, SIZE_MAX, &bytes, &size), 0);
    defer(free, bytes);
    ((char *)bytes)[(size + offset) % size] ^= 1;
    assert_int_equal(os_file_write(file, OS_WRITE_REPLACE, bytes, size < max_size ? size : max_size), 0);
}

/* Returns how many bytes of cache the driver was given. */
static size_t run_program(void)
{
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    built(terrain(2), 0);
    submit();
    assert_string_equal(device.first_message, "");
    device_pop();
    return mock.cache_data_size;
}

TEST(kernels_are_compiled_and_saved_though_nothing_is_built)
{
    use_empty_cache();
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    for (int polls_left = 30000; !count_files(folder, ".cache", NULL); polls_left--) {
        REQUIRE(polls_left, "no cache was saved in five minutes");
        os_sleep(10);
    }
    const uint32_t ahead = mock.kernels;
    AccelStruct *accel_struct = built(terrain(3000), ALLOW_UPDATE);
    deserialized(serialized(update(accel_struct)), accel_struct);
    assert_int_equal(mock.kernels, ahead);
    assert_true(mock.cached_pipelines >= ahead);
    device_pop();

    /* A program that finds the cache goes on past the kernels of a first build. */
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    for (int polls_left = 30000; mock.kernels < ahead / 2; polls_left--) {
        REQUIRE(polls_left, "the warm-up did not go on within five minutes");
        os_sleep(10);
    }
    assert_true(mock.cache_data_size > 0);
}

TEST(a_device_without_ray_tracing_compiles_and_saves_nothing)
{
    use_empty_cache();
    push_mock_device(&(MockDriver){0}, (DeviceOptions){.without_ray_tracing = true});
    device_pop();
    assert_int_equal(mock.kernels + find_files(), 0);
}

TEST(a_second_program_gets_the_first_ones_cache_unless_it_is_damaged_or_stale)
{
    use_empty_cache();
    assert_int_equal(run_program(), 0);
    assert_int_equal(find_files(), 1);
    assert_true(run_program() > 0);

    /* The kernels' hash, the driver's version and its UUID, and the driver's data. */
    const long offsets[] = {0, 8, 16, -1};
    for (uint32_t i = 0; i < COUNT(offsets); i++) {
        damage_file(offsets[i], SIZE_MAX);
        assert_int_equal(run_program(), 0);
    }
    damage_file(-1, 60);
    assert_int_equal(run_program(), 0);
    assert_true(run_program() > 0);
    assert_int_equal(find_files(), 1);
}

TEST(builds_succeed_when_the_cache_cannot_be_written)
{
    use_empty_cache();
    run_program();
    assert_int_equal(find_files(), 1);
    assert_int_equal(os_file_remove(file) || os_folder_create(file), 0);
    assert_int_equal(run_program(), 0);
    assert_int_equal(find_files(), 1);
    const char *not_a_folder = path_in(folder, "file");
    assert_int_equal(os_file_write(not_a_folder, OS_WRITE_NEW, "", 0), 0);
    set_variable(CACHE_VARIABLE, not_a_folder);
    assert_int_equal(run_program(), 0);
}

#ifndef _WIN32
static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    signals += number == SIGXFSZ;
}

TEST(a_limit_on_file_sizes_raises_no_signal)
{
    skip_unless(!getenv("COPPICE_TEST_VALIDATION"), "validation writes a file of its own");
    use_empty_cache();
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, count_signal);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, before.rlim_max}), 0);
    device_pop();
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    signal(SIGXFSZ, SIG_DFL);
    assert_int_equal(signals, 0);
}
#endif

TEST(the_cache_can_be_switched_off)
{
    use_empty_cache();
    set_variable("VK_COPPICE_RAY_TRACING_PIPELINE_CACHE", "false");
    run_program();
    assert_int_equal(mock.cached_pipelines + find_files(), 0);
}
