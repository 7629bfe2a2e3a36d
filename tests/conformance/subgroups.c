/* Drivers whose subgroup size varies, as Intel's and Qualcomm's do. The mock refuses a kernel that requires
 * no size. */
#include "support/mock.h"
#include "support/probe.h"

#include <stdio.h>

#include "rays_subgroups.h"

#define ALL_KERNELS (COPPICE_KERNELS_STRUCTURES | COPPICE_KERNELS_BROADPHASE)

/* It reports a size that the real driver does not have, in a range from which the real one will be chosen. */
static const MockDriver *varying(bool cannot_require_size)
{
    skip_unless(!device.subgroup_size_varies, "the real driver's subgroup size varies");
    const uint32_t real = device.subgroup_size, other = real < 16 ? real / 2 : real * 2;
    MockDriver *driver = allocate(1, sizeof *driver);
    driver->min_subgroup_size = real < other ? real : other;
    driver->max_subgroup_size = real < other ? other : real;
    driver->subgroup_size = other;
    driver->cannot_require_size = cannot_require_size;
    return driver;
}

TEST(builds_and_copies_are_right_where_the_reported_size_is_not_the_real_one)
{
    static const uint32_t versions[] = {0, VK_API_VERSION_1_2};
    const uint32_t real = device.subgroup_size;
    for (uint32_t i = 0; i < COUNT(versions); i++) {
        push_mock_device(varying(false), (DeviceOptions){.api_version = versions[i]});
        const AccelStruct *original = built(terrain(i ? 100 : 3000), 0);
        const AccelStruct *clone = create_like(original, original->storage.size);
        record_copy(commands(), original, clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
        submit();
        expect_scene(clone);
        device_pop();
        assert_int_equal(mock.required_size, real);
        assert_int_equal(mock.kernels_refused, 0);
    }
}

TEST(every_kernel_requires_the_size_that_it_assumes)
{
    push_mock_device(varying(false), (DeviceOptions){.without_layer = true});
    CHECK(coppice_device_warm_up(library_with(library_info()), ALL_KERNELS, UINT32_MAX));
    assert_true(mock.kernels > 20);
    assert_int_equal(mock.kernels_refused, 0);
}

/* Nothing may run on it. */
static void push_intel_sizes(DeviceOptions options)
{
    skip_unless(device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU, "a GPU may refuse that size");
    skip_unless(!validation_is_beneath(), "validation may see the real driver's sizes");
    push_mock_device(&(MockDriver){.min_subgroup_size = 8, .subgroup_size = 32, .max_subgroup_size = 32},
                     options);
}

TEST(of_intels_sizes_sixteen_is_required)
{
    push_intel_sizes((DeviceOptions){.without_layer = true});
    assert_int_equal(coppice_device_warm_up(library_with(library_info()), COPPICE_KERNELS_BROADPHASE, 1),
                     VK_INCOMPLETE);
    assert_int_equal(mock.required_size, 16);
}

TEST(a_ray_pipeline_requires_the_least_size_unless_its_shaders_could_tell)
{
    set_variable("VK_COPPICE_RAY_TRACING_WORK_STEALING", "on");
    push_intel_sizes((DeviceOptions){.ray_pipelines = true});
    ray_pipeline(describe_probe());
    assert_int_equal(mock.linked_size, 8);
    ray_pipeline(describe_pipeline(0, 1, &(Group){.raygen = STAGE(subgroups_rgen)}));
    assert_int_equal(mock.linked_size, 0);
}

static void save_line(void *kept, CoppiceLogLevel level, const char *line)
{
    (void)level;
    snprintf(kept, 256, "%s", line);
}

TEST(missing_subgroup_size_control_is_reported)
{
    push_mock_device(varying(false), (DeviceOptions){.without_layer = true});
    char line[256] = "";
    CoppiceDeviceInfo info = library_info();
    info.flags = 0;
    info.log = save_line;
    info.log_user = line;
    assert_int_equal(coppice_device_create(&info, &(CoppiceDevice *){0}), VK_ERROR_FEATURE_NOT_PRESENT);
    assert_non_null(strstr(line, "COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL"));
}

TEST(a_size_that_cannot_be_required_is_declined_with_the_reason)
{
    push_mock_device(varying(true), (DeviceOptions){.without_layer = true});
    const bool native = device_has_extension(VK_KHR_RAY_QUERY_EXTENSION_NAME);
    assert_non_null(
        strstr(coppice_missing_requirement(device.instance, device.physical, vkGetInstanceProcAddr),
               "subgroup size"));
    device_pop();
    push_mock_device(varying(true), (DeviceOptions){.without_ray_tracing = true});
    assert_non_null(
        strstr(device.first_message, "cannot take over: the device lacks a subgroup size that is fixed"));
    assert_int_equal(device_has_extension(VK_KHR_RAY_QUERY_EXTENSION_NAME), native);
}

TEST(reconvergence_is_declared_where_it_can_be)
{
    const bool can = device_has_extension(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME) ||
                     device_has_extension(VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME);
    push_mock_device(&(MockDriver){0}, (DeviceOptions){0});
    expect_scene(built(terrain(20), 0));
    device_pop();
    assert_true(mock.kernels > 0);
    assert_int_equal(mock.kernels_that_reconverge, can ? mock.kernels : 0);
}
