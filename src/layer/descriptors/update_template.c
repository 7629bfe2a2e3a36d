#include "layer/descriptors/update_template.h"

#include "layer/commands/command_buffer.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/descriptors/accel_struct_descriptor.h"

#include <string.h>

/* We keep no record of templates that write no acceleration structure. */
typedef struct Template {
    HandleEntry entry;
    size_t packed_size;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[]; /* the application's */
} Template;

typedef struct UpdateTemplates {
    HandleTable table;
} UpdateTemplates;

VkResult update_templates_init(Device *device)
{
    device->update_templates = device_allocate(device, sizeof(UpdateTemplates));
    if (!device->update_templates)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    handle_table_init(&device->update_templates->table, &device->allocator);
    return VK_SUCCESS;
}

void update_templates_finish(Device *device)
{
    device_free(device, device->update_templates);
}

_Static_assert(sizeof(VkDescriptorImageInfo) <= sizeof(VkDescriptorBufferInfo), "one size serves both");

static size_t element_size(VkDescriptorType type)
{
    switch (type) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
        return 1;
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        return sizeof(VkBufferView);
    default:
        return sizeof(VkDescriptorBufferInfo);
    }
}

/* Rounded up so that the next entry's 64-bit members are aligned. */
static size_t packed_size(const VkDescriptorUpdateTemplateEntry *entry)
{
    return (entry->descriptorCount * element_size(entry->descriptorType) + 7) / 8 * 8;
}

static bool is_accel_struct(const VkDescriptorUpdateTemplateEntry *entry)
{
    return entry->descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
}

static VkResult create_packed(Device *device, VkDescriptorUpdateTemplateCreateInfo info,
                              const VkAllocationCallbacks *allocator, Template *template,
                              VkDescriptorUpdateTemplate *handle)
{
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkDescriptorUpdateTemplateEntry *entries = ARENA_COPY(&arena, template->entries, template->count);
    for (uint32_t i = 0; entries && i < template->count; i++) {
        if (is_accel_struct(&entries[i]))
            entries[i].descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        entries[i].offset = template->packed_size;
        entries[i].stride = element_size(entries[i].descriptorType);
        template->packed_size += packed_size(&entries[i]);
    }
    info.pDescriptorUpdateEntries = entries;
    VkResult result =
        entries ? device->next.CreateDescriptorUpdateTemplate(device->handle, &info, allocator, handle)
                : VK_ERROR_OUT_OF_HOST_MEMORY;
    arena_end(&arena);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_template(VkDevice device_handle,
                                                      const VkDescriptorUpdateTemplateCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkDescriptorUpdateTemplate *handle)
{
    Device *device = device_of(device_handle);
    bool writes_accel_structs = false;
    for (uint32_t i = 0; i < info->descriptorUpdateEntryCount; i++)
        writes_accel_structs |= is_accel_struct(&info->pDescriptorUpdateEntries[i]);
    if (!writes_accel_structs)
        return device->next.CreateDescriptorUpdateTemplate(device_handle, info, allocator, handle);

    size_t size = info->descriptorUpdateEntryCount * sizeof *info->pDescriptorUpdateEntries;
    Template *template = device_allocate_object(device, allocator, sizeof *template + size);
    if (!template)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    template->count = info->descriptorUpdateEntryCount;
    memcpy(template->entries, info->pDescriptorUpdateEntries, size);
    VkResult result = create_packed(device, *info, allocator, template, handle);
    if (result == VK_SUCCESS) {
        result = handle_table_add(&device->update_templates->table, (uint64_t)*handle, &template->entry);
        if (result != VK_SUCCESS)
            device->next.DestroyDescriptorUpdateTemplate(device_handle, *handle, allocator);
    }
    if (result != VK_SUCCESS)
        device_free_object(device, allocator, template);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_template(VkDevice device_handle, VkDescriptorUpdateTemplate handle,
                                                   const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    device_free_object(device, allocator,
                       handle_table_take(&device->update_templates->table, (uint64_t)handle));
    device->next.DestroyDescriptorUpdateTemplate(device_handle, handle, allocator);
}

static void pack_entry(const Device *device, const VkDescriptorUpdateTemplateEntry *entry, uintptr_t data,
                       char *packed)
{
    size_t size = element_size(entry->descriptorType);
    size_t stride = entry->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK ? 1 : entry->stride;
    for (uint32_t i = 0; i < entry->descriptorCount; i++, packed += size) {
        const void *element = (const void *)(data + entry->offset + i * stride);
        VkDescriptorBufferInfo buffer;
        if (is_accel_struct(entry)) {
            VkAccelerationStructureKHR accel_struct;
            memcpy(&accel_struct, element, sizeof accel_struct);
            buffer = accel_struct_descriptor(device, accel_struct);
            element = &buffer;
        }
        memcpy(packed, element, size);
    }
}

/* Begins the arena, and returns the data as the driver's template lays it out. */
static const void *translate_data(Arena *arena, Device *device, VkDescriptorUpdateTemplate handle,
                                  const void *data)
{
    arena_begin(arena, &device->allocator);
    const Template *template = handle_table_find(&device->update_templates->table, (uint64_t)handle);
    if (!template)
        return data;
    char *packed = arena_allocate(arena, template->packed_size);
    for (size_t i = 0, at = 0; packed && i < template->count; at += packed_size(&template->entries[i++]))
        pack_entry(device, &template->entries[i], (uintptr_t)data, packed + at);
    return packed;
}

static VKAPI_ATTR void VKAPI_CALL update_set(VkDevice handle, VkDescriptorSet set,
                                             VkDescriptorUpdateTemplate template, const void *data)
{
    Device *device = device_of(handle);
    Arena arena;
    data = translate_data(&arena, device, template, data);
    if (arena.failed)
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     "vkUpdateDescriptorSetWithTemplate: out of host memory");
    else
        device->next.UpdateDescriptorSetWithTemplate(handle, set, template, data);
    arena_end(&arena);
}

static VKAPI_ATTR void VKAPI_CALL push_set(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                                           VkPipelineLayout layout, uint32_t set, const void *data)
{
    Device *device = device_of(handle);
    Arena arena;
    data = translate_data(&arena, device, template, data);
    if (!arena.failed)
        device->next.CmdPushDescriptorSetWithTemplate(handle, template, layout, set, data);
    command_buffer_end_arena(handle, &arena);
}

static VKAPI_ATTR void VKAPI_CALL push_set2(VkCommandBuffer handle,
                                            const VkPushDescriptorSetWithTemplateInfoKHR *app_info)
{
    Device *device = device_of(handle);
    Arena arena;
    VkPushDescriptorSetWithTemplateInfoKHR info = *app_info;
    info.pData = translate_data(&arena, device, info.descriptorUpdateTemplate, info.pData);
    if (!arena.failed)
        device->next.CmdPushDescriptorSetWithTemplate2(handle, &info);
    command_buffer_end_arena(handle, &arena);
}

const Hook update_template_hooks[] = {
    HOOK(vkCreateDescriptorUpdateTemplate, create_template),
    HOOK(vkDestroyDescriptorUpdateTemplate, destroy_template),
    HOOK(vkUpdateDescriptorSetWithTemplate, update_set),
    HOOK(vkCmdPushDescriptorSetWithTemplateKHR, push_set),
    HOOK(vkCmdPushDescriptorSetWithTemplate2KHR, push_set2),
    {0},
};
