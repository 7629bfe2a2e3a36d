/* The debugging settings: capture and profile. */
#include "support/expect.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CAPTURE "VK_COPPICE_RAY_TRACING_CAPTURE"

static char folder[32];

static size_t visit_files(int (*visit)(const char *path))
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    glob_t files = {0};
    const size_t count = glob(pattern, 0, NULL, &files) == 0 ? files.gl_pathc : 0;
    for (size_t i = 0; visit && i < count; i++)
        visit(files.gl_pathv[i]);
    globfree(&files);
    return count;
}

static void remove_folder(void *unused)
{
    (void)unused;
    visit_files(unlink);
    rmdir(folder);
}

static void make_folder(void)
{
    skip_unless_layered();
    snprintf(folder, sizeof folder, "/tmp/coppice-capture-XXXXXX");
    assert_non_null(mkdtemp(folder));
    defer(remove_folder, NULL);
}

static void push_capturing_device(const char *into, const char *mebibytes)
{
    setenv(CAPTURE, into, 1);
    setenv(CAPTURE "_LIMIT", mebibytes, 1);
    device_push(&(DeviceOptions){0});
    unsetenv(CAPTURE);
    unsetenv(CAPTURE "_LIMIT");
}

static void expect_file(const char *name, const Serialized *expected)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    REQUIRE(file, "there is no %s", name);
    void *data = allocate(expected->size + 1, 1);
    const size_t size = fread(data, 1, expected->size + 1, file);
    fclose(file);
    assert_int_equal(size, expected->size);
    assert_memory_equal(data, expected, size);
}

TEST(each_build_is_saved_as_it_would_be_serialized)
{
    make_folder();
    push_capturing_device(folder, "");
    AccelStruct *blas = built(terrain(1500), ALLOW_UPDATE), *aabb = describe(0, 1, (Geometry[]){aabbs(0)});
    AccelStruct *tlas = describe(FAST_TRACE, 1, (Geometry[]){scattered_instances(50, blas)});
    run_builds(2, (Build[]){plan_build(tlas), plan_build(aabb)});
    expect_file("bottom-0000.bvh", serialized(blas));
    expect_file("bottom-0001.bvh", serialized(aabb));
    expect_file("top-0000.bvh", serialized(tlas));
    expect_scene(tlas);

    cloned(update(blas));
    assert_int_equal(visit_files(NULL), 3);
}

TEST(a_build_is_captured_after_its_first_submission)
{
    make_folder();
    push_capturing_device(folder, "");
    const Build plan = plan_build(describe(0, 1, (Geometry[]){terrain(20)}));
    VkCommandBuffer run = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer dropped = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_builds(run, 1, &plan);
    record_builds(dropped, 1, &plan);
    CHECK(vkEndCommandBuffer(run));
    submit();
    assert_int_equal(visit_files(NULL), 0);
    submit_commands(run);
    assert_int_equal(visit_files(NULL), 1);
    submit_commands(run);
    device_pop();
    assert_int_equal(visit_files(NULL), 1);
}

TEST(no_file_is_overwritten)
{
    make_folder();
    for (uint32_t run = 1; run <= 2; run++) {
        push_capturing_device(folder, "");
        expect_file(run == 1 ? "bottom-0000.bvh" : "bottom-0001.bvh",
                    serialized(built(terrain(run * 10), 0)));
        device_pop();
    }
    assert_int_equal(visit_files(NULL), 2);
}

TEST(a_build_above_the_size_limit_is_not_captured)
{
    make_folder();
    push_capturing_device(folder, "1");
    AccelStruct *large = describe(0, 1, (Geometry[]){terrain(10)});
    create(large, 1 << 20);
    build(large);
    expect_file("bottom-0000.bvh", serialized(built(terrain(30), 0)));
    assert_int_equal(visit_files(NULL), 1);
    expect_scene(large);
}

TEST(at_most_a_thousand_builds_are_captured)
{
    make_folder();
    push_capturing_device(folder, "");
    Build *plans = allocate(1003, sizeof *plans);
    for (uint32_t i = 0; i < 1003; i++)
        plans[i] = plan_build(describe(0, 1, (Geometry[]){terrain(2)}));
    run_builds(600, plans);
    run_builds(403, plans + 600);
    assert_int_equal(visit_files(NULL), 1000);
}

TEST(builds_succeed_when_the_folder_cannot_be_created)
{
    make_folder();
    char path[64];
    snprintf(path, sizeof path, "%s/absent/inner", folder);
    push_capturing_device(path, "");
    expect_scene(built(terrain(30), 0));
    assert_int_equal(visit_files(NULL), 0);
}

/* The test runs itself again as that program. */
TEST(a_program_that_exits_with_its_device_alive_is_profiled)
{
    skip_unless_layered();
    if (getenv("CONFORMANCE_EXIT")) {
        built(terrain(30), 0);
        exit(EXIT_SUCCESS);
    }
    char command[256];
    snprintf(command, sizeof command,
             "CONFORMANCE_EXIT=1 LSAN_OPTIONS=detect_leaks=0 VK_COPPICE_RAY_TRACING_PROFILE=1 "
             "/proc/%d/exe layer_capture %s 2>&1",
             getpid(), __func__);
    FILE *program = popen(command, "r");
    assert_non_null(program);
    char *output = allocate(1 << 16, 1);
    const size_t size = fread(output, 1, (1 << 16) - 1, program);
    REQUIRE(pclose(program) == 0 && size, "it failed: %s", output);
    REQUIRE(strstr(output, "device ms") && strstr(output, " 1  build."), "no profile: %s", output);
}
