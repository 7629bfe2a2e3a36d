/* Pool sizes and a template's data, on a mock driver: lavapipe would not notice errors in them. */
#include "unit.h"

#include "layer/descriptors/update_template.h"
#include "layer/hook_lists.h"
#include "layer/objects/accel_struct.h"

#include <string.h>

static const void *loader_table = &loader_table;
#define DEVICE ((VkDevice)&loader_table)

typedef struct Data {
    char block[12];
    VkBufferView views[4]; /* every other one */
    VkAccelerationStructureKHR tlas;
    VkDescriptorImageInfo image;
} Data;

static VkDescriptorPoolSize sent_sizes[2];
static VkDescriptorUpdateTemplateEntry sent_entries[4];
static Data received;
static VkDescriptorBufferInfo received_tlas;

/* NOLINTBEGIN(misc-unused-parameters): the mocks have Vulkan's signatures. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static VkResult mock_pool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDescriptorPool *pool)
{
    memcpy(sent_sizes, info->pPoolSizes, sizeof sent_sizes);
    return VK_SUCCESS;
}

static VkResult mock_template(VkDevice device, const VkDescriptorUpdateTemplateCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDescriptorUpdateTemplate *template)
{
    memcpy(sent_entries, info->pDescriptorUpdateEntries, sizeof sent_entries);
    *template = (VkDescriptorUpdateTemplate)1;
    return VK_SUCCESS;
}

static void mock_update(VkDevice device, VkDescriptorSet set, VkDescriptorUpdateTemplate template,
                        const void *data)
{
    const char *bytes = data;
    memcpy(received.block, bytes + sent_entries[0].offset, sizeof received.block);
    for (size_t i = 0; i < 2; i++)
        received.views[2 * i] =
            *(const VkBufferView *)(bytes + sent_entries[1].offset + i * sent_entries[1].stride);
    received_tlas = *(const VkDescriptorBufferInfo *)(bytes + sent_entries[2].offset);
    received.image = *(const VkDescriptorImageInfo *)(bytes + sent_entries[3].offset);
}

static void mock_destroy(VkDevice device, VkDescriptorUpdateTemplate template,
                         const VkAllocationCallbacks *allocator)
{
}

static void a_pool_has_room_for_more_tlas_descriptors_than_it_declares(void **state)
{
    static const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 5},
                                                 {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 2}};
    const VkDescriptorPoolCreateInfo info = {.maxSets = 2, .poolSizeCount = 2, .pPoolSizes = sizes};
    VkDescriptorPool pool;
    assert_int_equal(CALL(descriptor_layout_hooks, vkCreateDescriptorPool)(DEVICE, &info, NULL, &pool),
                     VK_SUCCESS);
    assert_int_equal(sent_sizes[0].descriptorCount, 5);
    assert_int_equal(sent_sizes[1].type, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    assert_int_equal(sent_sizes[1].descriptorCount, 2 + 4 * info.maxSets);
}

static void a_template_keeps_the_descriptors_beside_a_tlas(void **state)
{
    static const VkDescriptorUpdateTemplateEntry entries[] = {
        {0, 0, 12, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, offsetof(Data, block), 99},
        {1, 0, 2, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, offsetof(Data, views), 2 * sizeof(VkBufferView)},
        {2, 0, 1, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, offsetof(Data, tlas), 0},
        {3, 0, 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, offsetof(Data, image), 0},
    };
    const VkDescriptorUpdateTemplateCreateInfo info = {.descriptorUpdateEntryCount = COUNT_OF(entries),
                                                       .pDescriptorUpdateEntries = entries};
    AccelStruct tlas = {.descriptor_data =
                            &(Suballocation){.buffer = (VkBuffer)2, .offset = 64, .size_log2 = 4}};
    const Data data = {"hello world",
                       {(VkBufferView)3, VK_NULL_HANDLE, (VkBufferView)4},
                       (VkAccelerationStructureKHR)(uintptr_t)&tlas,
                       {(VkSampler)5, (VkImageView)6, VK_IMAGE_LAYOUT_GENERAL}};

    const Hook *hooks = update_template_hooks;
    VkDescriptorUpdateTemplate template;
    assert_int_equal(CALL(hooks, vkCreateDescriptorUpdateTemplate)(DEVICE, &info, NULL, &template),
                     VK_SUCCESS);
    CALL(hooks, vkUpdateDescriptorSetWithTemplate)(DEVICE, VK_NULL_HANDLE, template, &data);
    CALL(hooks, vkDestroyDescriptorUpdateTemplate)(DEVICE, template, NULL);

    assert_string_equal(received.block, data.block);
    assert_memory_equal(received.views, data.views, sizeof data.views);
    assert_true(received_tlas.buffer == tlas.descriptor_data->buffer && received_tlas.offset == 64);
    assert_true(received.image.sampler == data.image.sampler &&
                received.image.imageView == data.image.imageView &&
                received.image.imageLayout == data.image.imageLayout);
}

/* NOLINTEND(misc-unused-parameters) */

int main(void)
{
    static Device device = {.next = {.CreateDescriptorPool = mock_pool,
                                     .CreateDescriptorUpdateTemplate = mock_template,
                                     .UpdateDescriptorSetWithTemplate = mock_update,
                                     .DestroyDescriptorUpdateTemplate = mock_destroy}};
    if (update_templates_init(&device) != VK_SUCCESS || registry_add(&loader_table, &device) != VK_SUCCESS)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_has_room_for_more_tlas_descriptors_than_it_declares),
        cmocka_unit_test(a_template_keeps_the_descriptors_beside_a_tlas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
