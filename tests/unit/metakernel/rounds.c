/* A call with more builds of one class than a dispatch has rows is recorded in rounds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "accel/dry_run.h"

enum {
    TLAS_COUNT = 33000,
    RECORDS_EACH = 2,
};

typedef struct Rounds {
    uint32_t count, records, odd;
} Rounds;

static void note_round(void *user, const GrlDispatch *dispatch)
{
    Rounds *rounds = user;
    if (dispatch && strcmp(dispatch->name, "build.write_leaves") == 0) {
        rounds->count++;
        rounds->records += dispatch->groups[1];
        rounds->odd += dispatch->groups[1] % RECORDS_EACH;
    }
}

static void the_two_records_of_a_rebraided_tlas_share_a_round(void **state)
{
    (void)state;
    const VkDeviceAddress address = 1 << 20;
    const VkAccelerationStructureGeometryKHR geometry = {.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
                                                         .geometry.instances.data.deviceAddress = address};
    const VkAccelerationStructureBuildGeometryInfoKHR info = {
        .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
        .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_TRACE_BIT_KHR,
        .geometryCount = 1,
        .pGeometries = &geometry,
        .scratchData.deviceAddress = address,
    };
    const VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount = 8};
    CoppiceBuild *builds = test_calloc(TLAS_COUNT, sizeof *builds);
    for (uint32_t i = 0; i < TLAS_COUNT; i++)
        builds[i] =
            (CoppiceBuild){.size = sizeof *builds, .info = &info, .destination = address, .ranges = &range};

    Rounds rounds = {0};
    CoppiceDevice *device;
    CoppiceRecorder *recorder;
    assert_int_equal(accel_dry_device_create(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, &device), VK_SUCCESS);
    assert_int_equal(accel_dry_recorder_create(device, note_round, &rounds, &recorder), VK_SUCCESS);
    assert_int_equal(coppice_cmd_build(recorder, TLAS_COUNT, builds), VK_SUCCESS);
    coppice_recorder_destroy(recorder);
    coppice_device_destroy(device);
    test_free(builds);

    assert_int_equal(rounds.count, 2);
    assert_int_equal(rounds.records, RECORDS_EACH * TLAS_COUNT);
    assert_int_equal(rounds.odd, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_two_records_of_a_rebraided_tlas_share_a_round)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
