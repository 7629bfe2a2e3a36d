/* Host memory runs out at each allocation in turn. */
#include "support.h"

#include "accel/dry_run.h"
#include "accel/runtime.h"

typedef struct Budget {
    int allocations;
    int errors;
} Budget;

/* cmocka fails a test that leaks any of this. */
static void *allocate(void *user, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
    (void)alignment, (void)scope;
    return ((Budget *)user)->allocations-- > 0 ? test_malloc(size) : NULL;
}

static void release(void *user, void *memory)
{
    (void)user;
    test_free(memory);
}

static void count_error(void *user, CoppiceLogLevel level, const char *line)
{
    assert_non_null(strstr(line, "out of host memory"));
    ((Budget *)user)->errors += level == COPPICE_LOG_ERROR;
}

static void ignore_step(void *user, const GrlDispatch *dispatch)
{
    (void)user, (void)dispatch;
}

static VkResult record_within(Budget *budget)
{
    VkAllocationCallbacks allocator = {.pUserData = budget, .pfnAllocation = allocate, .pfnFree = release};
    CoppiceDeviceInfo info = {
        .size = sizeof info, .allocator = &allocator, .log = count_error, .log_user = budget};
    CoppiceDevice *device;
    CoppiceRecorder *recorder;
    VkResult result = accel_device_allocate(&info, &device);
    if (result == VK_SUCCESS)
        result = accel_dry_recorder_create(device, ignore_step, NULL, &recorder);
    if (result != VK_SUCCESS) {
        coppice_device_destroy(device);
        return result;
    }
    device->library = &test_library;
    result = accel_run(recorder, 3,
                       (AccelCall[]){{"device.indirect", 3, {8, 1, 8}},
                                     {"device.arithmetic", 2, {8, 8}},
                                     {"device.many", 2, {8, 200}}});
    coppice_recorder_destroy(recorder);
    coppice_device_destroy(device);
    return result;
}

static void each_failure_logs_one_line_and_leaks_nothing(void **state)
{
    (void)state;
    for (int allocations = 0;; allocations++) {
        Budget budget = {.allocations = allocations};
        VkResult result = record_within(&budget);
        if (budget.allocations >= 0) {
            assert_int_equal(result, VK_SUCCESS);
            break;
        }
        assert_int_equal(result, VK_ERROR_OUT_OF_HOST_MEMORY);
        assert_int_equal(budget.errors, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_failure_logs_one_line_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
