#include "unit.h"

#include "layer/core/names.h"
#include "layer/core/newer_vulkan.h"
#include "layer/core/settings.h"
#include "support/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const variables[] = {"VK_COPPICE_RAY_TRACING_FORCE",
                                        "VK_COPPICE_RAY_TRACING_LOG_LEVEL",
                                        "VK_COPPICE_RAY_TRACING_PROFILE",
                                        "VK_COPPICE_RAY_TRACING_BUILDER",
                                        "VK_COPPICE_RAY_TRACING_SHADER_DUMP",
                                        "VK_COPPICE_RAY_TRACING_CAPTURE",
                                        "VK_COPPICE_RAY_TRACING_CAPTURE_LIMIT",
                                        "VK_COPPICE_RAY_TRACING_FROCE",
                                        NULL};
static char folder[OS_PATH_MAX], file_path[OS_PATH_MAX + 32];
static char errors[1024];

static void collect_error(void *user, const char *line)
{
    (void)user;
    snprintf(errors + strlen(errors), sizeof errors - strlen(errors), "%s\n", line);
}

static Settings read_with(const char *file_text, const VkLayerSettingEXT *given, uint32_t count)
{
    FILE *file = os_file_create(file_path);
    assert_non_null(file);
    fputs(file_text, file);
    fclose(file);
    const VkLayerSettingsCreateInfoEXT info = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL, count,
                                               given};
    Settings settings;
    errors[0] = '\0';
    settings_read(&settings, &info, collect_error, NULL);
    for (const char *const *name = variables; *name; name++)
        os_environment_set(*name, NULL);
    return settings;
}

static void the_defaults_are_quiet(void **state)
{
    (void)state;
    const Settings settings = read_with("khronos_validation.force = true\n", NULL, 0);
    assert_false(settings.force || settings.profile || *settings.shader_dump);
    assert_int_equal(settings.log_level, COPPICE_LOG_WARNING);
    assert_string_equal(errors, "");
}

static void the_environment_beats_the_file_and_that_the_application(void **state)
{
    (void)state;
    const VkLayerSettingEXT given[] = {
        {LAYER_NAME, "profile", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &(VkBool32){VK_TRUE}},
        {LAYER_NAME, "shader_dump", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &(const char *){"application"}},
        {"VK_LAYER_other", "force", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &(VkBool32){VK_TRUE}},
    };
    os_environment_set("VK_COPPICE_RAY_TRACING_LOG_LEVEL", "INFO");
    const Settings settings = read_with("# coppice_ray_tracing.force = 1\r\n"
                                        "  coppice_ray_tracing.shader_dump = my shaders # why\r\n"
                                        "coppice_ray_tracing.builder = Linear\n"
                                        "coppice_ray_tracing.log_level=error",
                                        given, 3);
    assert_true(settings.profile);
    assert_int_equal(settings.builder, COPPICE_BUILDER_LINEAR);
    assert_false(settings.force);
    assert_string_equal(settings.shader_dump, "my shaders");
    assert_int_equal(settings.log_level, COPPICE_LOG_INFO);
    assert_string_equal(errors, "");
}

static void an_error_names_the_valid_values(void **state)
{
    (void)state;
    os_environment_set("VK_COPPICE_RAY_TRACING_FORCE", "yes");
    const Settings settings =
        read_with("coppice_ray_tracing.force = true\ncoppice_ray_tracing.forse = true\n"
                  "coppice_ray_tracing.log_level = loud\ncoppice_ray_tracing.builder = sah\n",
                  NULL, 0);
    assert_true(settings.force);
    assert_non_null(
        strstr(errors, "VK_COPPICE_RAY_TRACING_FORCE: force cannot be \"yes\": use true, false, 1 or 0"));
    assert_non_null(strstr(errors, "there is no setting \"forse\": use force, log_level"));
    assert_non_null(strstr(errors, "log_level cannot be \"loud\": use error, warning or info"));
    assert_non_null(strstr(errors, "builder cannot be \"sah\": use automatic, hploc, linear or implicit"));
}

static void a_misspelt_variable_is_named(void **state)
{
    (void)state;
    os_environment_set("VK_COPPICE_RAY_TRACING_FROCE", "1");
    assert_false(read_with("", NULL, 0).force);
    assert_non_null(strstr(errors, "_FROCE: there is no setting \"froce\": use force,"));
}

static void a_file_may_start_with_a_byte_order_mark(void **state)
{
    (void)state;
    assert_true(read_with("\xef\xbb\xbf"
                          "coppice_ray_tracing.force = TRUE\r\n",
                          NULL, 0)
                    .force);
}

static void a_value_may_be_quoted_and_a_line_end_in_a_carriage_return(void **state)
{
    (void)state;
    const Settings settings = read_with("# old\rcoppice_ray_tracing.force = 'true'\r"
                                        "coppice_ray_tracing.capture = \"take #2\" # why\r",
                                        NULL, 0);
    assert_true(settings.force);
    assert_string_equal(settings.capture, "take #2");
    assert_string_equal(errors, "");
}

static void a_number_is_text_or_an_integer_within_its_range(void **state)
{
    (void)state;
    const VkLayerSettingEXT given = {LAYER_NAME, "capture_limit", VK_LAYER_SETTING_TYPE_INT32_EXT, 1,
                                     &(int32_t){7}};
    assert_int_equal(read_with("", &given, 1).capture_limit, 7);
    assert_int_equal(read_with("coppice_ray_tracing.capture_limit = 4096", &given, 1).capture_limit, 4096);
    static const char *const wrong[] = {"0", "-1", "1 GiB", "1048577", "99999999999999999999"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        os_environment_set("VK_COPPICE_RAY_TRACING_CAPTURE_LIMIT", wrong[i]);
        assert_int_equal(read_with("", NULL, 0).capture_limit, 1024);
        assert_non_null(strstr(errors, "use a whole number of MiB"));
    }
}

static const char *invocation_name = "";

/* The linker puts this in place of os_invocation_name. */
const char *__wrap_os_invocation_name(void) /* NOLINT(bugprone-reserved-identifier) */
{
    return invocation_name;
}

static Settings read_as(const char *name, const char *file_text)
{
    invocation_name = name;
    return read_with(file_text, NULL, 0);
}

static void a_line_for_one_executable_applies_to_it_alone(void **state)
{
    (void)state;
    const char *text = "coppice_ray_tracing.My Game.exe.force = true\n";
    static char *const same[] = {"My Game.exe", "./bin/my game.EXE", "Z:\\games\\My Game.exe"};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        assert_true(read_as(same[i], text).force);
    static char *const other[] = {"My Game", "My Game.exe2", "Not My Game.exe", "My Game.exe/tool", ""};
    for (size_t i = 0; i < sizeof other / sizeof *other; i++)
        assert_false(read_as(other[i], text).force);
    assert_string_equal(errors, "");
}

static void a_line_for_one_executable_beats_the_file_but_not_the_environment(void **state)
{
    (void)state;
    os_environment_set("VK_COPPICE_RAY_TRACING_LOG_LEVEL", "info");
    const Settings settings = read_as("game", "coppice_ray_tracing.game.capture = own\n"
                                              "coppice_ray_tracing.capture = all\n"
                                              "coppice_ray_tracing.shader_dump = all\n"
                                              "coppice_ray_tracing.game.shader_dump = own\n"
                                              "coppice_ray_tracing.other.profile = false\n"
                                              "coppice_ray_tracing.profile = true\n"
                                              "coppice_ray_tracing.game.log_level = error\n");
    assert_string_equal(settings.capture, "own");
    assert_string_equal(settings.shader_dump, "own");
    assert_true(settings.profile);
    assert_int_equal(settings.log_level, COPPICE_LOG_INFO);
}

static void a_wrong_line_for_any_executable_is_reported_and_ignored(void **state)
{
    (void)state;
    const Settings settings = read_as("game", "coppice_ray_tracing.game.force = no\n"
                                              "coppice_ray_tracing.force = true\n"
                                              "coppice_ray_tracing.other.forse = true\n"
                                              "coppice_ray_tracing..profile = true\n");
    assert_true(settings.force);
    assert_non_null(strstr(errors, "force cannot be \"no\""));
    assert_non_null(strstr(errors, "there is no setting \"forse\""));
    assert_non_null(strstr(errors, "there is no setting \".profile\""));
}

static int enter_folder(void **state)
{
    (void)state;
    for (const char *const *name = variables; *name; name++)
        os_environment_set(*name, NULL);
    if (os_temporary_folder_create(folder) != 0)
        return -1;
    snprintf(file_path, sizeof file_path, "%s/vk_layer_settings.txt", folder);
    return os_environment_set("XDG_DATA_HOME", folder) ||
           os_environment_set("VK_LAYER_SETTINGS_PATH", folder);
}

static int remove_folder(void **state)
{
    (void)state;
    return os_temporary_folder_remove(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_defaults_are_quiet),
        cmocka_unit_test(the_environment_beats_the_file_and_that_the_application),
        cmocka_unit_test(an_error_names_the_valid_values),
        cmocka_unit_test(a_misspelt_variable_is_named),
        cmocka_unit_test(a_file_may_start_with_a_byte_order_mark),
        cmocka_unit_test(a_value_may_be_quoted_and_a_line_end_in_a_carriage_return),
        cmocka_unit_test(a_number_is_text_or_an_integer_within_its_range),
        cmocka_unit_test(a_line_for_one_executable_applies_to_it_alone),
        cmocka_unit_test(a_line_for_one_executable_beats_the_file_but_not_the_environment),
        cmocka_unit_test(a_wrong_line_for_any_executable_is_reported_and_ignored),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
