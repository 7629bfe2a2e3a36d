/* Where the log of a program without standard error goes. */
#include "os/log.h"
#include "os/windows/win32.h"
#include "support/system.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static void without_standard_error_the_log_goes_to_a_file(void **state)
{
    (void)state;
    char cache[OS_PATH_MAX], folder[OS_PATH_MAX + 16], path[OS_PATH_MAX];
    assert_int_equal(os_temporary_folder_create(cache) || os_environment_set(CACHE_VARIABLE, cache), 0);
    snprintf(folder, sizeof folder, "%s/coppice", cache);
    os_log("This line goes to standard error alone.\n");

    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    SetStdHandle(STD_ERROR_HANDLE, NULL);
    os_log("%s\n", "\xe6\x9c\xa8");
    os_log("%zu\n", (size_t)2);
    SetStdHandle(STD_ERROR_HANDLE, errors);

    assert_int_equal(count_files(folder, "test_os_log.exe.log", path), 1);
    void *text;
    size_t size;
    assert_int_equal(os_file_read(path, SIZE_MAX, &text, &size), 0);
    assert_int_equal(size, 6);
    assert_memory_equal(text, "\xe6\x9c\xa8\n2\n", size);
    free(text);
    os_temporary_folder_remove(cache); /* It may fail, as the file stays open. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(without_standard_error_the_log_goes_to_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
