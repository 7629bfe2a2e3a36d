#include "layer/descriptors/update_template.h"

#include "layer/commands/heap_state.h"
#include "layer/core/descriptor_types.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/descriptors/accel_struct_descriptor.h"
#include "layer/descriptors/bind_points.h"

#include <string.h>

/* We keep a record only of templates that write acceleration structures, or whose pushes are logged. */
typedef struct Template {
    HandleEntry entry;
    VkShaderStageFlags logged_stages;
    size_t packed_size;
    uint32_t count;
    VkDescriptorUpdateTemplateEntry entries[]; /* the application's */
} Template;

enum {
    /* Trades memory against the share of templates that are looked up in vain. Not tuned. */
    RECORD_COUNTS_LOG2 = 10
};

typedef struct UpdateTemplates {
    HandleTable table;
    /* Counts the records by a hash of their handles, which spares most other templates the table's lock. */
    atomic_uint record_counts[1 << RECORD_COUNTS_LOG2];
} UpdateTemplates;

static atomic_uint *record_count(const Device *device, VkDescriptorUpdateTemplate handle)
{
    return &device->update_templates
                ->record_counts[hash_handle((uint64_t)handle) >> (64 - RECORD_COUNTS_LOG2)];
}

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

static bool is_accel_struct(const VkDescriptorUpdateTemplateEntry *entry)
{
    return is_accel_struct_descriptor(entry->descriptorType);
}

static VkDescriptorType driver_type(const VkDescriptorUpdateTemplateEntry *entry)
{
    return is_accel_struct(entry) ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : entry->descriptorType;
}

/* A descriptor that has no struct of its own is a handle. */
static size_t element_size(const VkDescriptorUpdateTemplateEntry *entry)
{
    if (entry->descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
        return 1;
    const size_t size = descriptor_info_size(driver_type(entry));
    return size ? size : sizeof(uint64_t);
}

/* Rounded up so that the next entry's 64-bit members are aligned. */
static size_t packed_size(const VkDescriptorUpdateTemplateEntry *entry)
{
    return (entry->descriptorCount * element_size(entry) + 7) / 8 * 8;
}

static VkResult create_packed(Device *device, VkDescriptorUpdateTemplateCreateInfo info,
                              const VkAllocationCallbacks *allocator, Template *template,
                              VkDescriptorUpdateTemplate *handle)
{
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkDescriptorUpdateTemplateEntry *entries = ARENA_COPY(&arena, template->entries, template->count);
    for (uint32_t i = 0; entries && i < template->count; i++) {
        entries[i].descriptorType = driver_type(&entries[i]);
        entries[i].offset = template->packed_size;
        entries[i].stride = element_size(&entries[i]);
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
                                                      const VkDescriptorUpdateTemplateCreateInfo *app_info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkDescriptorUpdateTemplate *handle)
{
    Device *device = device_of(device_handle);
    VkDescriptorUpdateTemplateCreateInfo info = *app_info;
    const bool pushes = info.templateType == VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR;
    const VkShaderStageFlags logged_stages =
        pushes && device_has_ray_pipelines(device) ? logged_stages_of(info.pipelineBindPoint) : 0;
    if (info.pipelineBindPoint == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        info.pipelineBindPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
    bool writes_accel_structs = false;
    for (uint32_t i = 0; i < info.descriptorUpdateEntryCount; i++)
        writes_accel_structs |= is_accel_struct(&info.pDescriptorUpdateEntries[i]);
    if (!writes_accel_structs && !logged_stages)
        return device->next.CreateDescriptorUpdateTemplate(device_handle, &info, allocator, handle);

    size_t size = info.descriptorUpdateEntryCount * sizeof *info.pDescriptorUpdateEntries;
    Template *template = device_allocate_object(device, allocator, sizeof *template + size);
    if (!template)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    template->logged_stages = logged_stages;
    template->count = info.descriptorUpdateEntryCount;
    memcpy(template->entries, info.pDescriptorUpdateEntries, size);
    VkResult result = create_packed(device, info, allocator, template, handle);
    if (result == VK_SUCCESS) {
        result = handle_table_add(&device->update_templates->table, (uint64_t)*handle, &template->entry);
        if (result != VK_SUCCESS)
            device->next.DestroyDescriptorUpdateTemplate(device_handle, *handle, allocator);
    }
    if (result == VK_SUCCESS)
        ++*record_count(device, *handle);
    else
        device_free_object(device, allocator, template);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_template(VkDevice device_handle, VkDescriptorUpdateTemplate handle,
                                                   const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    Template *template = handle_table_take(&device->update_templates->table, (uint64_t)handle);
    if (template)
        --*record_count(device, handle);
    device_free_object(device, allocator, template);
    device->next.DestroyDescriptorUpdateTemplate(device_handle, handle, allocator);
}

static void pack_entry(const Device *device, const VkDescriptorUpdateTemplateEntry *entry, uintptr_t data,
                       char *packed)
{
    size_t size = element_size(entry);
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

static const Template *template_of(const Device *device, VkDescriptorUpdateTemplate handle)
{
    return *record_count(device, handle)
               ? handle_table_find(&device->update_templates->table, (uint64_t)handle)
               : NULL;
}

/* Begins the arena, and returns the data as the driver's template lays it out. */
static const void *translate_data(Arena *arena, const Device *device, const Template *template,
                                  const void *data)
{
    arena_begin(arena, &device->allocator);
    if (!template)
        return data;
    char *packed = arena_allocate(arena, template->packed_size);
    for (size_t i = 0, at = 0; packed && i < template->count; at += packed_size(&template->entries[i++]))
        pack_entry(device, &template->entries[i], (uintptr_t)data, packed + at);
    return packed;
}

static SLOW_PATH void translate_and_update(VkDevice handle, VkDescriptorSet set,
                                           VkDescriptorUpdateTemplate template, const void *data)
{
    const Device *device = device_of(handle);
    Arena arena;
    data = translate_data(&arena, device, template_of(device, template), data);
    if (arena.failed)
        instance_log(device->instance, COPPICE_LOG_ERROR,
                     "vkUpdateDescriptorSetWithTemplate: out of host memory");
    else
        device->next.UpdateDescriptorSetWithTemplate(handle, set, template, data);
    arena_end(&arena);
}

static VKAPI_ATTR void VKAPI_CALL update_set(VkDevice handle, VkDescriptorSet set,
                                             VkDescriptorUpdateTemplate template, const void *data)
{
    const Device *device = device_of(handle);
    if (*record_count(device, template))
        translate_and_update(handle, set, template, data);
    else
        device->next.UpdateDescriptorSetWithTemplate(handle, set, template, data);
}

/* Begins the arena, translates `info` and logs the push as writes. Returns whether the driver gets it now. */
static bool translate_push(Arena *arena, VkCommandBuffer handle, VkPushDescriptorSetWithTemplateInfoKHR *info)
{
    const Device *device = device_of(handle);
    heap_state_invalidate(command_buffer_of(handle));
    const Template *template = template_of(device, info->descriptorUpdateTemplate);
    info->pData = translate_data(arena, device, template, info->pData);
    if (arena->failed || !template || !template->logged_stages)
        return !arena->failed;
    const char *packed = info->pData;
    for (uint32_t i = 0; i < template->count; packed += packed_size(&template->entries[i++])) {
        const VkDescriptorUpdateTemplateEntry *entry = &template->entries[i];
        const VkWriteDescriptorSet write = descriptor_write(
            entry->dstBinding, entry->dstArrayElement, entry->descriptorCount, driver_type(entry), packed);
        log_pushed_descriptors(handle, template->logged_stages, info->layout, info->set, 1, &write);
    }
    return template->logged_stages == VK_SHADER_STAGE_COMPUTE_BIT;
}

static SLOW_PATH void translate_and_push(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                                         VkPipelineLayout layout, uint32_t set, const void *data)
{
    Arena arena;
    VkPushDescriptorSetWithTemplateInfoKHR info = {
        .descriptorUpdateTemplate = template, .layout = layout, .set = set, .pData = data};
    if (translate_push(&arena, handle, &info))
        device_of(handle)->next.CmdPushDescriptorSetWithTemplate(handle, template, layout, set, info.pData);
    command_buffer_end_arena(handle, &arena);
}

static VKAPI_ATTR void VKAPI_CALL push_set(VkCommandBuffer handle, VkDescriptorUpdateTemplate template,
                                           VkPipelineLayout layout, uint32_t set, const void *data)
{
    const CommandBuffer *cmd = command_buffer_of(handle);
    if (*record_count(cmd->device, template) || cmd->bound.has_heaps_or_push_data)
        translate_and_push(handle, template, layout, set, data);
    else
        cmd->device->next.CmdPushDescriptorSetWithTemplate(handle, template, layout, set, data);
}

static VKAPI_ATTR void VKAPI_CALL push_set2(VkCommandBuffer handle,
                                            const VkPushDescriptorSetWithTemplateInfoKHR *app_info)
{
    VkPushDescriptorSetWithTemplateInfoKHR info = *app_info;
    if (!command_buffer_resolve_layout(handle, &info.pNext, &info.layout))
        return;
    Arena arena;
    if (translate_push(&arena, handle, &info))
        device_of(handle)->next.CmdPushDescriptorSetWithTemplate2(handle, &info);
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
