/* The lists of layers, and the Vulkan Configurator's settings. The values are the user's own, and are removed
 * again. */
#include "os/file_writer.h"
#include "os/process/layer_registry.h"
#include "os/windows/win32.h"
#include "support/system.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define VULKAN_KEY L"Software\\Khronos\\Vulkan\\"

static const OsLayerList implicit = {.is_implicit = true};

static bool is_listed(const wchar_t *path)
{
    DWORD value, size = sizeof value;
    return RegGetValueW(HKEY_CURRENT_USER, VULKAN_KEY L"ImplicitLayers", path, RRF_RT_REG_DWORD, NULL, &value,
                        &size) == ERROR_SUCCESS &&
           value == 0;
}

static void a_manifest_replaces_those_of_its_name_and_no_other(void **state)
{
    (void)state;
    assert_int_equal(os_layer_list_add(implicit, "C:\\old", "COPPICE_TEST.json"), 0);
    assert_int_equal(os_layer_list_add(implicit, "C:\\old", "not_coppice_test.json"), 0);
    for (int twice = 0; twice < 2; twice++)
        assert_int_equal(os_layer_list_add(implicit, "C:\\new", "coppice_test.json"), 0);
    assert_false(is_listed(L"C:\\old\\coppice_test.json"));
    assert_true(is_listed(L"C:\\new\\coppice_test.json"));

    assert_int_equal(os_layer_list_remove((OsLayerList){0}, "coppice_test.json"), ENOENT);
    assert_int_equal(os_layer_list_remove(implicit, "coppice_test.json"), 0);
    assert_int_equal(os_layer_list_remove(implicit, "coppice_test.json"), ENOENT);
    assert_false(is_listed(L"C:\\new\\coppice_test.json"));
    assert_int_equal(os_layer_list_remove(implicit, "not_coppice_test.json"), 0);
}

static bool is_found_with(const wchar_t *path, DWORD value)
{
    char found[OS_PATH_MAX];
    assert_int_equal(
        RegSetKeyValueW(HKEY_CURRENT_USER, VULKAN_KEY L"Settings", path, REG_DWORD, &value, sizeof value),
        ERROR_SUCCESS);
    const bool is_found = os_configurator_settings_file(found);
    RegDeleteKeyValueW(HKEY_CURRENT_USER, VULKAN_KEY L"Settings", path);
    return is_found;
}

static void a_settings_file_counts_if_it_is_enabled_and_exists(void **state)
{
    (void)state;
    char folder[OS_PATH_MAX], path[OS_PATH_MAX + 16];
    wchar_t wide[OS_PATH_MAX];
    assert_int_equal(os_temporary_folder_create(folder), 0);
    snprintf(path, sizeof path, "%s\\\xe6\x9c\xa8.txt", folder);
    assert_int_equal(win32_widen(path, wide), 0);
    assert_false(is_found_with(wide, 0));
    assert_int_equal(os_file_write(path, OS_WRITE_NEW, "", 0), 0);
    assert_true(is_found_with(wide, 0));
    assert_false(is_found_with(wide, 1));
    assert_int_equal(os_temporary_folder_remove(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_replaces_those_of_its_name_and_no_other),
        cmocka_unit_test(a_settings_file_counts_if_it_is_enabled_and_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
