/* Layouts, pools and writes, in which a structure descriptor becomes a storage buffer onto its cell. */
#include "layer/acceleration_structure.h"
#include "layer/command_buffer.h"

/* Drivers don't count structure descriptors, so some applications take more than their pool declares. */
enum {
    SPARE_PER_SET = 4,
    MOST_SPARE = 4096,
};

static VkDescriptorType translate_type(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : type;
}

/* A list may name a type only once. */
static void translate_type_list(Arena *arena, VkMutableDescriptorTypeListEXT *list)
{
    VkDescriptorType *types = arena_allocate(arena, list->descriptorTypeCount * sizeof *types);
    uint32_t count = 0;
    bool has_storage = false;
    for (uint32_t i = 0; types && i < list->descriptorTypeCount; i++) {
        VkDescriptorType type = translate_type(list->pDescriptorTypes[i]);
        if (type != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || !has_storage)
            types[count++] = type;
        has_storage |= type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    }
    *list = (VkMutableDescriptorTypeListEXT){count, types};
}

static void translate_mutable_types(Arena *arena, void *head)
{
    VkMutableDescriptorTypeCreateInfoEXT *info =
        chain_edit(arena, head, VK_STRUCTURE_TYPE_MUTABLE_DESCRIPTOR_TYPE_CREATE_INFO_EXT);
    if (!info)
        return;
    VkMutableDescriptorTypeListEXT *lists =
        ARENA_COPY(arena, info->pMutableDescriptorTypeLists, info->mutableDescriptorTypeListCount);
    for (uint32_t i = 0; lists && i < info->mutableDescriptorTypeListCount; i++)
        translate_type_list(arena, &lists[i]);
    info->pMutableDescriptorTypeLists = lists;
}

static VkDescriptorSetLayoutCreateInfo translate_layout(Arena *arena, VkDescriptorSetLayoutCreateInfo info)
{
    VkDescriptorSetLayoutBinding *bindings = ARENA_COPY(arena, info.pBindings, info.bindingCount);
    for (uint32_t i = 0; bindings && i < info.bindingCount; i++)
        bindings[i].descriptorType = translate_type(bindings[i].descriptorType);
    info.pBindings = bindings;
    translate_mutable_types(arena, &info);
    return info;
}

static VkResult create_layout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *asked,
                              const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *layout)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    const VkDescriptorSetLayoutCreateInfo info = translate_layout(&arena, *asked);
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateDescriptorSetLayout(handle, &info, allocator, layout);
    arena_end(&arena);
    return result;
}

static void get_layout_support(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *asked,
                               VkDescriptorSetLayoutSupport *support)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    const VkDescriptorSetLayoutCreateInfo info = translate_layout(&arena, *asked);
    if (arena.failed)
        support->supported = VK_FALSE;
    else
        device->next.GetDescriptorSetLayoutSupport(handle, &info, support);
    arena_end(&arena);
}

static VkResult create_pool(VkDevice handle, const VkDescriptorPoolCreateInfo *asked,
                            const VkAllocationCallbacks *allocator, VkDescriptorPool *pool)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkDescriptorPoolCreateInfo info = *asked;
    VkDescriptorPoolSize *sizes = ARENA_COPY(&arena, info.pPoolSizes, info.poolSizeCount);
    uint32_t spare = info.maxSets < MOST_SPARE / SPARE_PER_SET ? info.maxSets * SPARE_PER_SET : MOST_SPARE;
    for (uint32_t i = 0; sizes && i < info.poolSizeCount; i++) {
        if (sizes[i].type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR &&
            sizes[i].descriptorCount <= UINT32_MAX - spare)
            sizes[i].descriptorCount += spare;
        sizes[i].type = translate_type(sizes[i].type);
    }
    info.pPoolSizes = sizes;
    translate_mutable_types(&arena, &info);
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateDescriptorPool(handle, &info, allocator, pool);
    arena_end(&arena);
    return result;
}

static void translate_write(Arena *arena, const Device *device, VkWriteDescriptorSet *write)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR;
    const VkWriteDescriptorSetAccelerationStructureKHR *given = chain_find(write->pNext, type);
    VkDescriptorBufferInfo *buffers = arena_allocate(arena, write->descriptorCount * sizeof *buffers);
    for (uint32_t i = 0; buffers && i < write->descriptorCount; i++) {
        bool named = given && i < given->accelerationStructureCount;
        buffers[i] = structure_descriptor(device, named ? given->pAccelerationStructures[i] : VK_NULL_HANDLE);
    }
    write->descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    write->pBufferInfo = buffers;
    chain_remove(arena, write, type);
}

/* Returns the application's own array if it writes no structure. */
static const VkWriteDescriptorSet *translate_writes(Arena *arena, const Device *device, uint32_t count,
                                                    const VkWriteDescriptorSet *writes)
{
    VkWriteDescriptorSet *copy = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (writes[i].descriptorType != VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
            continue;
        if (!copy && !(copy = ARENA_COPY(arena, writes, count)))
            break;
        translate_write(arena, device, &copy[i]);
    }
    return copy ? copy : writes;
}

static void update_sets(VkDevice handle, uint32_t write_count, const VkWriteDescriptorSet *writes,
                        uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    writes = translate_writes(&arena, device, write_count, writes);
    if (arena.failed)
        instance_log(device->instance, COPPICE_LOG_ERROR, "vkUpdateDescriptorSets: out of host memory");
    else
        device->next.UpdateDescriptorSets(handle, write_count, writes, copy_count, copies);
    arena_end(&arena);
}

static void push_set(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipelineLayout layout, uint32_t set,
                     uint32_t count, const VkWriteDescriptorSet *writes)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    writes = translate_writes(&arena, device, count, writes);
    if (!arena.failed)
        device->next.CmdPushDescriptorSet(handle, point, layout, set, count, writes);
    command_buffer_end_arena(handle, &arena);
}

static void push_set2(VkCommandBuffer handle, const VkPushDescriptorSetInfoKHR *asked)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkPushDescriptorSetInfoKHR info = *asked;
    info.pDescriptorWrites =
        translate_writes(&arena, device, info.descriptorWriteCount, info.pDescriptorWrites);
    if (!arena.failed)
        device->next.CmdPushDescriptorSet2(handle, &info);
    command_buffer_end_arena(handle, &arena);
}

const Hook descriptor_set_hooks[] = {
    HOOK(vkCreateDescriptorSetLayout, create_layout),
    HOOK(vkGetDescriptorSetLayoutSupport, get_layout_support),
    HOOK(vkCreateDescriptorPool, create_pool),
    HOOK(vkUpdateDescriptorSets, update_sets),
    HOOK(vkCmdPushDescriptorSetKHR, push_set),
    HOOK(vkCmdPushDescriptorSet2KHR, push_set2),
    {0},
};
