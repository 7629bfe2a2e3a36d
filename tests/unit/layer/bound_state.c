/* What a trace or a build puts back, on a mock driver with extensions that lavapipe lacks. */
#include "unit.h"

#include "layer/commands/bound_state.h"
#include "layer/core/chain.h"
#include "layer/hook_lists.h"
#include "layer/objects/shadow_layout.h"

#include <string.h>

enum {
    BANKS = 3,
    MAX_LAYOUTS = 16,
    COMMAND_BUFFER_COUNT = 1000, /* enough for some to share a slot of the record cache */
};

static const void *loader_table = &loader_table;
#define DEVICE ((VkDevice)&loader_table)

static VkCommandPool pool;
static VkCommandBuffer commands;

typedef struct Driver {
    uint32_t constants[BANKS], data[BANKS];
    VkPipelineLayout pushed_with, bound_with;
} Driver;

static Driver driver;
static uint32_t layouts_made, layouts_alive;
static VkShaderStageFlags layout_stages[MAX_LAYOUTS];
static bool layouts_fail;

/* NOLINTBEGIN(misc-unused-parameters): the mocks have Vulkan's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static uint32_t bank_of(const void *info)
{
    const VkPushConstantBankInfoNV *bank = chain_find(info, VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV);
    return bank ? bank->bank : 0;
}

static VKAPI_ATTR void VKAPI_CALL mock_push(VkCommandBuffer handle, VkPipelineLayout layout,
                                            VkShaderStageFlags stages, uint32_t offset, uint32_t size,
                                            const void *values)
{
    assert_int_equal(stages, VK_SHADER_STAGE_COMPUTE_BIT);
    driver.pushed_with = layout;
    memcpy(&driver.constants[0], values, size);
}

static VKAPI_ATTR void VKAPI_CALL mock_push2(VkCommandBuffer handle, const VkPushConstantsInfoKHR *info)
{
    assert_int_equal(info->stageFlags, VK_SHADER_STAGE_COMPUTE_BIT);
    driver.pushed_with = info->layout;
    memcpy(&driver.constants[bank_of(info)], info->pValues, info->size);
}

static VKAPI_ATTR void VKAPI_CALL mock_push_data(VkCommandBuffer handle, const VkPushDataInfoEXT *info)
{
    memcpy(&driver.data[bank_of(info)], info->data.address, info->data.size);
}

static VKAPI_ATTR void VKAPI_CALL mock_bind(VkCommandBuffer handle, VkPipelineBindPoint point,
                                            VkPipelineLayout layout, uint32_t first, uint32_t count,
                                            const VkDescriptorSet *sets, uint32_t offset_count,
                                            const uint32_t *offsets)
{
    driver.bound_with = layout;
}

static VKAPI_ATTR void VKAPI_CALL mock_bind2(VkCommandBuffer handle, const VkBindDescriptorSetsInfoKHR *info)
{
    driver.bound_with = info->layout;
}

static VKAPI_ATTR VkResult VKAPI_CALL mock_create_layout(VkDevice device,
                                                         const VkPipelineLayoutCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkPipelineLayout *layout)
{
    if (layouts_fail)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    assert_true(!info->pNext && ++layouts_made < MAX_LAYOUTS);
    layout_stages[layouts_made] = info->pPushConstantRanges->stageFlags;
    layouts_alive++;
    *layout = (VkPipelineLayout)(uintptr_t)layouts_made;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL mock_destroy_layout(VkDevice device, VkPipelineLayout layout,
                                                      const VkAllocationCallbacks *allocator)
{
    layouts_alive--;
}

static VKAPI_ATTR VkResult VKAPI_CALL mock_create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkCommandPool *handle)
{
    *handle = (VkCommandPool)1;
    return VK_SUCCESS;
}

/* Handles at even distances would each have a slot of their own. */
static VKAPI_ATTR VkResult VKAPI_CALL mock_allocate(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                                    VkCommandBuffer *handles)
{
    static const void *objects[128 * (COMMAND_BUFFER_COUNT + 1)];
    static size_t used;
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        used += 1 + i * i % 127;
        objects[used] = loader_table;
        handles[i] = (VkCommandBuffer)&objects[used];
    }
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL mock_reset(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    return VK_SUCCESS;
}

static void allocate(uint32_t count, VkCommandBuffer *handles)
{
    const VkCommandBufferAllocateInfo info = {.commandPool = pool, .commandBufferCount = count};
    assert_int_equal(CALL(command_buffer_hooks, vkAllocateCommandBuffers)(DEVICE, &info, handles),
                     VK_SUCCESS);
}

static int reset(void **state)
{
    layouts_fail = false;
    return CALL(command_buffer_hooks, vkResetCommandBuffer)(commands, 0);
}

/* As if a build had overwritten all that the driver has. */
static void restore(VkCommandBuffer handle)
{
    driver = (Driver){0};
    library_work_end(command_buffer_of(handle), VK_SUCCESS);
}

static const uint32_t banks_pushed[] = {0, 1, 1, 0, 2, 0, 0, 2};
static const uint32_t latest_in_banks[BANKS] = {6, 2, 7};

static void each_bank_gets_its_own_push_constants_back(void **state)
{
    for (uint32_t i = 0; i < COUNT_OF(banks_pushed); i++) {
        const VkPushConstantBankInfoNV bank = {VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV, NULL,
                                               banks_pushed[i]};
        const VkPushConstantsInfoKHR info = {VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO_KHR,
                                             bank.bank ? &bank : NULL,
                                             (VkPipelineLayout)1,
                                             VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                                             0,
                                             sizeof i,
                                             &i};
        CALL(bound_state_hooks, vkCmdPushConstants2KHR)(commands, &info);
    }
    restore(commands);
    assert_memory_equal(driver.constants, latest_in_banks, sizeof latest_in_banks);
    uint32_t for_rays;
    push_constant_log_flatten(&command_buffer_of(commands)->push_constants, VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                              &for_rays, sizeof for_rays);
    assert_int_equal(for_rays, latest_in_banks[0]);
}

static void each_bank_gets_its_own_push_data_back(void **state)
{
    for (uint32_t i = 0; i < COUNT_OF(banks_pushed); i++) {
        const VkPushConstantBankInfoNV bank = {VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV, NULL,
                                               banks_pushed[i]};
        const VkPushDataInfoEXT info = {
            VK_STRUCTURE_TYPE_PUSH_DATA_INFO_EXT, bank.bank ? &bank : NULL, 0, {&i, sizeof i}};
        CALL(heap_state_hooks, vkCmdPushDataEXT)(commands, &info);
    }
    restore(commands);
    assert_memory_equal(driver.data, latest_in_banks, sizeof latest_in_banks);
}

static void bind_with_dynamic_layout(uint32_t set_layout)
{
    const VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_RAYGEN_BIT_KHR;
    const VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        &(VkPushConstantBankInfoNV){.sType = VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV},
        0,
        1,
        &(VkDescriptorSetLayout){(VkDescriptorSetLayout)(uintptr_t)set_layout},
        1,
        &(VkPushConstantRange){stages, 0, 4}};
    const VkBindDescriptorSetsInfoKHR sets = {VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO_KHR, &layout,
                                              stages, .descriptorSetCount = 1,
                                              .pDescriptorSets = &(VkDescriptorSet){(VkDescriptorSet)1}};
    CALL(bind_point_hooks, vkCmdBindDescriptorSets2KHR)(commands, &sets);
    const VkPushConstantsInfoKHR constants = {
        VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO_KHR, &layout, VK_NULL_HANDLE, stages, 0, 4, &set_layout};
    CALL(bound_state_hooks, vkCmdPushConstants2KHR)(commands, &constants);
}

static void a_dynamic_layout_becomes_one_real_layout_until_the_reset(void **state)
{
    bind_with_dynamic_layout(1);
    VkPipelineLayout first = driver.bound_with;
    assert_int_equal(layout_stages[(uint64_t)first], VK_SHADER_STAGE_COMPUTE_BIT);
    bind_with_dynamic_layout(2);
    assert_true(driver.bound_with != first);
    bind_with_dynamic_layout(1);
    assert_int_equal(layouts_alive, 4); /* with their shadows */

    const CommandBuffer *cmd = command_buffer_of(commands);
    restore(commands);
    descriptor_log_replay(&cmd->compute_descriptors, &cmd->device->next, commands);
    assert_true(driver.pushed_with == first && driver.bound_with == first);
    descriptor_log_replay(&cmd->ray_descriptors, &cmd->device->next, commands);
    assert_true(driver.bound_with == shadow_layout_of(cmd->device, first)->handle);
    reset(state);
    assert_int_equal(layouts_alive, 0);
}

static void a_dynamic_layout_that_cannot_be_made_fails_the_recording(void **state)
{
    layouts_fail = true;
    driver = (Driver){0};
    bind_with_dynamic_layout(1);
    assert_int_equal(driver.constants[0], 0);
    assert_int_equal(command_buffer_of(commands)->failure, VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

static void command_buffers_that_share_a_slot_keep_their_own_state(void **state)
{
    VkCommandBuffer handles[COMMAND_BUFFER_COUNT];
    allocate(COUNT_OF(handles), handles);
    for (uint32_t i = 0; i < 2 * COUNT_OF(handles); i++)
        CALL(bound_state_hooks, vkCmdPushConstants)
    (handles[i % COUNT_OF(handles)], (VkPipelineLayout)(uintptr_t)i, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof i,
     &i);
    uint32_t uncached = 0;
    for (uint32_t i = 0; i < COUNT_OF(handles); i++) {
        restore(handles[i]);
        assert_int_equal(driver.constants[0], COUNT_OF(handles) + i);
        assert_int_equal((uint64_t)driver.pushed_with, COUNT_OF(handles) + i);
        uncached += !record_cache_has(handles[i]);
    }
    assert_in_range(uncached, 1, COUNT_OF(handles) / 10);
}

/* NOLINTEND(misc-unused-parameters) */

int main(void)
{
    static Instance instance;
    static Device device = {.instance = &instance,
                            .enabled = {.ray_tracing = true, .ray_pipelines = true, .descriptor_heaps = true},
                            .next = {.AllocateCommandBuffers = mock_allocate,
                                     .CmdBindDescriptorSets = mock_bind,
                                     .CmdBindDescriptorSets2 = mock_bind2,
                                     .CmdPushConstants = mock_push,
                                     .CmdPushConstants2 = mock_push2,
                                     .CmdPushData = mock_push_data,
                                     .CreateCommandPool = mock_create_pool,
                                     .CreatePipelineLayout = mock_create_layout,
                                     .DestroyPipelineLayout = mock_destroy_layout,
                                     .ResetCommandBuffer = mock_reset}};
    if (registry_add(&loader_table, &device) || shadow_layouts_init(&device) ||
        command_buffers_init(&device) ||
        CALL(command_buffer_hooks, vkCreateCommandPool)(DEVICE, &(VkCommandPoolCreateInfo){0}, NULL, &pool))
        return 1;
    allocate(1, &commands);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_bank_gets_its_own_push_constants_back, reset),
        cmocka_unit_test_teardown(each_bank_gets_its_own_push_data_back, reset),
        cmocka_unit_test_teardown(a_dynamic_layout_becomes_one_real_layout_until_the_reset, reset),
        cmocka_unit_test_teardown(a_dynamic_layout_that_cannot_be_made_fails_the_recording, reset),
        cmocka_unit_test(command_buffers_that_share_a_slot_keep_their_own_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
