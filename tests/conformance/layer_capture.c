/* The debugging settings: capture and profile. */
#include "support/expect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CAPTURE "VK_COPPICE_RAY_TRACING_CAPTURE"

static const char *folder;

static void make_folder(void)
{
    skip_unless_layered();
    folder = temporary_folder();
}

static void push_capturing_device(const char *into, const char *mebibytes)
{
    os_environment_set(CAPTURE, into);
    os_environment_set(CAPTURE "_LIMIT", mebibytes);
    device_push(&(DeviceOptions){0});
    os_environment_set(CAPTURE, NULL);
    os_environment_set(CAPTURE "_LIMIT", NULL);
}

static void expect_file(const char *name, const Serialized *expected)
{
    FILE *file = os_file_open(path_in(folder, name));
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
    assert_int_equal(count_files(folder, "", NULL), 3);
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
    assert_int_equal(count_files(folder, "", NULL), 0);
    submit_commands(run);
    assert_int_equal(count_files(folder, "", NULL), 1);
    submit_commands(run);
    device_pop();
    assert_int_equal(count_files(folder, "", NULL), 1);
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
    assert_int_equal(count_files(folder, "", NULL), 2);
}

TEST(a_build_above_the_size_limit_is_not_captured)
{
    make_folder();
    push_capturing_device(folder, "1");
    AccelStruct *large = describe(0, 1, (Geometry[]){terrain(10)});
    create(large, 1 << 20);
    build(large);
    expect_file("bottom-0000.bvh", serialized(built(terrain(30), 0)));
    assert_int_equal(count_files(folder, "", NULL), 1);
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
    assert_int_equal(count_files(folder, "", NULL), 1000);
}

TEST(builds_succeed_when_the_folder_cannot_be_created)
{
    make_folder();
    push_capturing_device(path_in(folder, "absent/inner"), "");
    expect_scene(built(terrain(30), 0));
    assert_int_equal(count_files(folder, "", NULL), 0);
}

/* The test runs itself again as that program. */
TEST(a_program_that_exits_with_its_device_alive_is_profiled)
{
    skip_unless_layered();
    if (getenv("CONFORMANCE_EXIT")) {
        built(terrain(30), 0);
        exit(EXIT_SUCCESS);
    }
    set_variable("CONFORMANCE_EXIT", "1");
    set_variable("LSAN_OPTIONS", "detect_leaks=0");
    set_variable("VK_COPPICE_RAY_TRACING_PROFILE", "1");
    char arguments[128], *output = allocate(1 << 16, 1);
    snprintf(arguments, sizeof arguments, "layer_capture %s", __func__);
    const int status = run_this_program(arguments, output, 1 << 16);
    skip_unless(!strstr(output, "Exec format error"), "under an emulator, a program cannot start another");
    REQUIRE(status == 0, "it failed: %s", output);
    REQUIRE(strstr(output, "device ms") && strstr(output, " 1  build."), "no profile: %s", output);
}
