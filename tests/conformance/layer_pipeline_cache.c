/* Kernels are compiled before their first use, through a pipeline cache that programs share. */
#include "support/mock.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char folder[64], file[256];

static void restore_cache_home(void *value)
{
    if (value)
        setenv("XDG_CACHE_HOME", value, 1);
    else
        unsetenv("XDG_CACHE_HOME");
    unsetenv("VK_COPPICE_RAY_TRACING_PIPELINE_CACHE");
    char command[128];
    snprintf(command, sizeof command, "rm -r %s", folder);
    assert_int_equal(system(command), 0);
}

static void use_empty_cache(void)
{
    const char *before = getenv("XDG_CACHE_HOME");
    snprintf(folder, sizeof folder, "/tmp/coppice-cache-XXXXXX");
    assert_non_null(mkdtemp(folder));
    defer(restore_cache_home, before ? duplicate(before, strlen(before) + 1) : NULL);
    setenv("XDG_CACHE_HOME", folder, 1);
}

/* Counts the layer's files, and leaves the first in `file`. */
static size_t find_files(void)
{
    snprintf(file, sizeof file, "%s/coppice/*", folder);
    glob_t found = {0};
    const size_t count = glob(file, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (count)
        snprintf(file, sizeof file, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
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
    for (int polls_left = 30000; !find_files() || strstr(file, ".cache."); polls_left--) {
        REQUIRE(polls_left, "no cache was saved in five minutes");
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    const uint32_t ahead = mock.kernels;
    AccelStruct *accel_struct = built(terrain(3000), ALLOW_UPDATE);
    deserialized(serialized(update(accel_struct)), accel_struct);
    assert_int_equal(mock.kernels, ahead);
    assert_true(mock.cached_pipelines >= ahead);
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
        FILE *stream = fopen(file, "r+b");
        assert_non_null(stream);
        fseek(stream, offsets[i], offsets[i] < 0 ? SEEK_END : SEEK_SET);
        const int byte = fgetc(stream);
        fseek(stream, -1, SEEK_CUR);
        fputc(byte ^ 1, stream);
        assert_int_equal(fclose(stream), 0);
        assert_int_equal(run_program(), 0);
    }
    assert_int_equal(truncate(file, 60), 0);
    assert_int_equal(run_program(), 0);
    assert_true(run_program() > 0);
    assert_int_equal(find_files(), 1);
}

TEST(builds_succeed_when_the_cache_cannot_be_written)
{
    use_empty_cache();
    run_program();
    assert_int_equal(find_files(), 1);
    assert_int_equal(unlink(file) | mkdir(file, 0700), 0);
    assert_int_equal(run_program(), 0);
    assert_int_equal(find_files(), 1);
    setenv("XDG_CACHE_HOME", "/dev/null", 1);
    assert_int_equal(run_program(), 0);
}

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

TEST(the_cache_can_be_switched_off)
{
    use_empty_cache();
    setenv("VK_COPPICE_RAY_TRACING_PIPELINE_CACHE", "false", 1);
    run_program();
    assert_int_equal(mock.cached_pipelines + find_files(), 0);
}
