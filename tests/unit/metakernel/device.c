/* The runtime and the register kernel on a real device, as a Vulkan 1.1 application, under the validation
 * layer where that is installed. */
#include "support.h"

#include "accel/runtime.h"

#include <stdlib.h>

#define CHECK(call) assert_int_equal(call, VK_SUCCESS)

typedef struct Tally {
    uint32_t groups, size[3], group_size, subgroup_size;
} Tally;

static CoppiceDeviceInfo info = {
    .size = sizeof info,
    .get_instance_proc_addr = vkGetInstanceProcAddr,
    .get_device_proc_addr = vkGetDeviceProcAddr,
    .flags = COPPICE_DEVICE_LABELS | COPPICE_DEVICE_PROFILE,
};
static VkDebugUtilsMessengerEXT messenger;
static int complaints;
static VkQueue queue;
static VkCommandPool pool;
static VkCommandBuffer commands;
static CoppiceDevice *device;
static CoppiceRecorder *recorder;

static VkBool32 complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                         VkDebugUtilsMessageTypeFlagsEXT type,
                         const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)type, (void)user;
    print_error("%s\n", data->pMessage);
    complaints++;
    return VK_FALSE;
}

static bool create_instance(void)
{
    VkInstanceCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo =
            &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1},
        .enabledLayerCount = 1,
        .ppEnabledLayerNames = &(const char *){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    if (vkCreateInstance(&create, NULL, &info.instance) != VK_SUCCESS) {
        create.enabledLayerCount = 0;
        if (vkCreateInstance(&create, NULL, &info.instance) != VK_SUCCESS)
            return false;
    }
    VkDebugUtilsMessengerCreateInfoEXT listen = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = complain,
    };
    PFN_vkVoidFunction create_messenger =
        vkGetInstanceProcAddr(info.instance, "vkCreateDebugUtilsMessengerEXT");
    CHECK(((PFN_vkCreateDebugUtilsMessengerEXT)create_messenger)(info.instance, &listen, NULL, &messenger));
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(info.instance, &count, &info.physical_device);
    return info.physical_device &&
           !coppice_missing_requirement(info.instance, info.physical_device, vkGetInstanceProcAddr);
}

static int create_device(void **state)
{
    (void)state;
    VkDeviceCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext =
            &(VkPhysicalDeviceBufferDeviceAddressFeatures){
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
                .bufferDeviceAddress = VK_TRUE},
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueCount = 1, .pQueuePriorities = &(float){1}},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = &(const char *){VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME},
    };
    CHECK(vkCreateDevice(info.physical_device, &create, NULL, &info.device));
    vkGetDeviceQueue(info.device, 0, 0, &queue);
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(info.device, &pool_info, NULL, &pool));
    VkCommandBufferAllocateInfo allocate = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = pool, .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(info.device, &allocate, &commands));
    return 0;
}

static int destroy_device(void **state)
{
    (void)state;
    vkDestroyCommandPool(info.device, pool, NULL);
    vkDestroyDevice(info.device, NULL);
    PFN_vkVoidFunction destroy_messenger =
        vkGetInstanceProcAddr(info.instance, "vkDestroyDebugUtilsMessengerEXT");
    ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy_messenger)(info.instance, messenger, NULL);
    vkDestroyInstance(info.instance, NULL);
    return 0;
}

static int begin(void **state)
{
    (void)state;
    CHECK(coppice_device_create(&info, &device));
    device->library = &test_library;
    CHECK(coppice_recorder_create(device, commands, &recorder));

    /* Upload space comes back from the pool dirty: here, with addresses that must not be followed. */
    enum {
        DIRTY_BYTES = 64 << 10
    };
    void *space;
    CHECK(accel_upload(recorder, DIRTY_BYTES, &space, &(VkDeviceAddress){0}));
    memset(space, 0x11, DIRTY_BYTES);
    coppice_recorder_reset(recorder);
    return vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
}

static int end(void **state)
{
    (void)state;
    CHECK(vkResetCommandPool(info.device, pool, 0));
    coppice_recorder_destroy(recorder);
    coppice_device_destroy(device);
    return 0;
}

static void submit(void)
{
    VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                               .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

static void run(uint32_t count, const AccelCall *calls)
{
    CHECK(accel_run(recorder, count, calls));
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));
    submit();
}

static void *zeros(size_t size, VkDeviceAddress *address)
{
    void *host;
    CHECK(accel_upload(recorder, size, &host, address));
    assert_int_equal(*address % 64, 0);
    return memset(host, 0, size);
}

static void counts_from_a_kernel_size_the_next(void **state)
{
    (void)state;
    static const struct {
        uint32_t count, x, z;
    } cases[] = {{0, 0, 0}, {1, 1, 1}, {65535, 65535, 1}, {65537, 32769, 2}};
    AccelCall calls[LENGTH(cases)];
    const Tally *tallies[LENGTH(cases)];
    for (size_t i = 0; i < LENGTH(cases); i++) {
        calls[i] = (AccelCall){"device.indirect", 3, {0, cases[i].count}};
        zeros(8, &calls[i].arguments[0]);
        tallies[i] = zeros(sizeof(Tally), &calls[i].arguments[2]);
    }
    run(LENGTH(cases), calls);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_int_equal(tallies[i]->groups, cases[i].x * cases[i].z);
        assert_int_equal(tallies[i]->size[0], cases[i].x);
        assert_int_equal(tallies[i]->size[2], cases[i].z);
    }
}

static void expect_group_size(uint32_t quirks, uint32_t subgroups)
{
    device->properties.quirks = quirks;
    AccelCall call = {"device.indirect", 3, {0, 1}};
    zeros(8, &call.arguments[0]);
    const Tally *tally = zeros(sizeof *tally, &call.arguments[2]);
    run(1, &call);
    assert_int_equal(tally->subgroup_size, device->properties.subgroup.subgroupSize);
    assert_int_equal(tally->group_size, subgroups * tally->subgroup_size);
}

static void a_workgroup_has_eight_subgroups_at_most(void **state)
{
    (void)state;
    expect_group_size(0, 8);
}

static void the_quirk_leaves_it_one(void **state)
{
    (void)state;
    expect_group_size(ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP, 1);
}

/* One recording, submitted again for each pair. */
static void the_device_computes_as_the_host_does(void **state)
{
    (void)state;
    static const uint64_t values[] = {0,
                                      1,
                                      3,
                                      31,
                                      32,
                                      33,
                                      63,
                                      64,
                                      UINT32_MAX,
                                      UINT64_C(1) << 32,
                                      UINT64_C(0x123456789abcdef1),
                                      UINT64_C(0x8000000000000001),
                                      UINT64_MAX};
    AccelCall call = {"device.arithmetic", 2, {0}};
    uint64_t *pair = zeros(2 * sizeof *pair, &call.arguments[0]);
    const uint64_t *results = zeros((GRL_MAX + 1) * sizeof *results, &call.arguments[1]);
    run(1, &call);
    for (size_t i = 0; i < LENGTH(values) * LENGTH(values); i++) {
        pair[0] = values[i / LENGTH(values)];
        pair[1] = values[i % LENGTH(values)];
        submit();
        for (uint32_t operation = 0; operation <= GRL_MAX; operation++)
            assert_int_equal(results[operation], grl_apply(operation, pair[0], pair[1]));
    }
}

static void registers_outlast_a_barrier_and_stores_keep_their_width(void **state)
{
    (void)state;
    AccelCall call = {"device.chase", 2, {0}};
    VkDeviceAddress *link = zeros(sizeof *link, &call.arguments[0]);
    uint64_t *cell = zeros(sizeof *cell, link);
    uint64_t *result = zeros(sizeof *result, &call.arguments[1]);
    *cell = UINT64_C(0x900000020);
    *result = UINT64_MAX;
    run(1, &call);
    assert_int_equal(*result, UINT64_C(0xffffffff00000021));
    *cell = UINT64_C(0x900000002);
    submit();
    assert_int_equal(*result, UINT64_C(0xffffffff00000007));
}

static void count_runs(void *total, const char *step, uint64_t runs, double milliseconds)
{
    assert_string_equal(step, "device.fill");
    assert_true(milliseconds >= 0);
    *(uint64_t *)total += runs;
}

static void the_profile_counts_steps_that_ran(void **state)
{
    (void)state;
    AccelCall call = {"device.many", 2, {0, 150}};
    const uint32_t *cells = zeros(8, &call.arguments[0]);
    CHECK(accel_run(recorder, 1, &(AccelCall){"device.many", 2, {call.arguments[0] + 32, 5}}));
    run(1, &call);
    assert_int_equal(cells[1], 149);
    coppice_recorder_reset(recorder);

    CHECK(vkResetCommandPool(info.device, pool, 0));
    CHECK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    CHECK(accel_run(recorder, 1, &call));
    coppice_recorder_reset(recorder);

    uint64_t runs = 0;
    coppice_device_profile(device, count_runs, &runs);
    assert_int_equal(runs, 155);
}

static void upload_space_has_any_size_and_is_used_again(void **state)
{
    (void)state;
    VkDeviceAddress first, large, again, empty;
    zeros(1, &first);
    zeros(40 << 20, &large);
    coppice_recorder_reset(recorder);
    assert_null(device->free_blocks->next);
    zeros(100, &again);
    assert_int_equal(again, first);
    assert_null(device->free_blocks);

    CHECK(coppice_get_empty_structure(device, &empty));
    CHECK(coppice_get_empty_structure(device, &again));
    assert_true(empty != 0 && empty % 256 == 0 && again == empty);
}

int main(void)
{
    if (!create_instance()) {
        puts("skipped: the first Vulkan device, if there is one, lacks something that Coppice needs");
        return 77;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(counts_from_a_kernel_size_the_next, begin, end),
        cmocka_unit_test_setup_teardown(a_workgroup_has_eight_subgroups_at_most, begin, end),
        cmocka_unit_test_setup_teardown(the_quirk_leaves_it_one, begin, end),
        cmocka_unit_test_setup_teardown(the_device_computes_as_the_host_does, begin, end),
        cmocka_unit_test_setup_teardown(registers_outlast_a_barrier_and_stores_keep_their_width, begin, end),
        cmocka_unit_test_setup_teardown(the_profile_counts_steps_that_ran, begin, end),
        cmocka_unit_test_setup_teardown(upload_space_has_any_size_and_is_used_again, begin, end),
    };
    int failures = cmocka_run_group_tests(tests, create_device, destroy_device);
    return failures || complaints ? EXIT_FAILURE : EXIT_SUCCESS;
}
