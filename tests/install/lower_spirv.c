/* coppice_lower_spirv, as the shared library exports it: its failures and its memory. */
#include <coppice/lower.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "ray_query_comp.h"

static char last_line[256];
static int line_count;

static void save_line(void *user, CoppiceLogLevel level, const char *line)
{
    assert_int_equal(level, COPPICE_LOG_ERROR);
    snprintf(user, sizeof last_line, "%s", line);
    line_count++;
}

static CoppiceLowerInfo info_of(const uint32_t *code, size_t code_size)
{
    line_count = 0;
    return (CoppiceLowerInfo){.size = sizeof(CoppiceLowerInfo),
                              .code_size = code_size,
                              .code = code,
                              .log = save_line,
                              .log_user = last_line};
}

static void expect_failure(CoppiceLowerInfo info, VkResult result, const char *cause)
{
    CoppiceSpirv lowered = {1, &(uint32_t){1}};
    line_count = 0;
    assert_int_equal(coppice_lower_spirv(&info, &lowered), result);
    assert_true(!lowered.code && !lowered.code_size);
    assert_int_equal(line_count, cause != NULL);
    assert_true(!cause || strstr(last_line, cause));
    coppice_spirv_free(&lowered, NULL);
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    expect_failure(info_of(NULL, 4), VK_ERROR_INITIALIZATION_FAILED, "lacks its code");
    CoppiceLowerInfo info = info_of(ray_query_comp, sizeof ray_query_comp);
    info.size += 8;
    expect_failure(info, VK_ERROR_INITIALIZATION_FAILED, "a size that version");
    info.size = 0;
    expect_failure(info, VK_ERROR_INITIALIZATION_FAILED, "a size that version");
    info.log = NULL;
    expect_failure(info, VK_ERROR_INITIALIZATION_FAILED, NULL);
}

static void a_module_cut_short_anywhere_is_refused(void **state)
{
    (void)state;
    for (size_t size = 0; size < sizeof ray_query_comp; size++)
        expect_failure(info_of(ray_query_comp, size), VK_ERROR_INVALID_SHADER_NV, "");
}

/* cmocka fails a test that leaks these. */
static VKAPI_ATTR void *VKAPI_CALL reallocate(void *countdown, void *memory, size_t size, size_t alignment,
                                              VkSystemAllocationScope scope)
{
    (void)alignment, (void)scope;
    return --*(int *)countdown == 0 ? NULL : test_realloc(memory, size);
}

static VKAPI_ATTR void VKAPI_CALL release(void *countdown, void *memory)
{
    (void)countdown;
    test_free(memory);
}

static int countdown;
static const VkAllocationCallbacks allocator = {
    .pUserData = &countdown, .pfnReallocation = reallocate, .pfnFree = release};

static CoppiceSpirv lower_after_each_failure(const uint32_t *code, size_t code_size)
{
    for (int failing = 1;; failing++) {
        CoppiceLowerInfo info = info_of(code, code_size);
        info.allocator = &allocator;
        countdown = failing;
        CoppiceSpirv lowered;
        const VkResult result = coppice_lower_spirv(&info, &lowered);
        assert_int_equal(result, countdown > 0 ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY);
        assert_int_equal(line_count, result != VK_SUCCESS);
        if (result == VK_SUCCESS) {
            assert_true(failing > 2);
            return lowered;
        }
    }
}

static void any_allocation_may_fail_in_lowering_and_in_copying(void **state)
{
    (void)state;
    CoppiceSpirv lowered = lower_after_each_failure(ray_query_comp, sizeof ray_query_comp);
    assert_true(lowered.code_size > sizeof ray_query_comp);
    CoppiceSpirv copy = lower_after_each_failure(lowered.code, lowered.code_size);
    assert_int_equal(copy.code_size, lowered.code_size);
    assert_memory_equal(copy.code, lowered.code, lowered.code_size);
    coppice_spirv_free(&copy, &allocator);
    coppice_spirv_free(&lowered, &allocator);
    assert_true(!lowered.code && !lowered.code_size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(a_module_cut_short_anywhere_is_refused),
        cmocka_unit_test(any_allocation_may_fail_in_lowering_and_in_copying),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
