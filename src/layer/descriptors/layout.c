/* Descriptor set layouts and pools, in which acceleration structures become storage buffers, and ray stages
 * the compute stage. */
#include "layer/core/chain.h"
#include "layer/core/descriptor_types.h"
#include "layer/core/hook.h"
#include "layer/core/shader_stages.h"
#include "layer/device/device.h"

/* Drivers don't count acceleration structure descriptors, so some applications, such as Q2RTX, allocate more
 * than their pool declares. The margin trades pool memory against that, and was not measured. */
enum {
    SPARE_PER_SET = 4,
    MAX_SPARE = 4096,
};

static VkDescriptorType translate_type(VkDescriptorType type)
{
    return is_accel_struct_descriptor(type) ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : type;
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
    for (uint32_t i = 0; bindings && i < info.bindingCount; i++) {
        bindings[i].descriptorType = translate_type(bindings[i].descriptorType);
        bindings[i].stageFlags = ray_stages_as_compute(bindings[i].stageFlags);
    }
    info.pBindings = bindings;
    translate_mutable_types(arena, &info);
    return info;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_layout(VkDevice handle,
                                                    const VkDescriptorSetLayoutCreateInfo *app_info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDescriptorSetLayout *layout)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    const VkDescriptorSetLayoutCreateInfo info = translate_layout(&arena, *app_info);
    VkResult result = arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY
                                   : device->next.CreateDescriptorSetLayout(handle, &info, allocator, layout);
    arena_end(&arena);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL get_layout_support(VkDevice handle,
                                                     const VkDescriptorSetLayoutCreateInfo *app_info,
                                                     VkDescriptorSetLayoutSupport *support)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    const VkDescriptorSetLayoutCreateInfo info = translate_layout(&arena, *app_info);
    if (arena.failed)
        support->supported = VK_FALSE;
    else
        device->next.GetDescriptorSetLayoutSupport(handle, &info, support);
    arena_end(&arena);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice handle, const VkDescriptorPoolCreateInfo *app_info,
                                                  const VkAllocationCallbacks *allocator,
                                                  VkDescriptorPool *pool)
{
    const Device *device = device_of(handle);
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkDescriptorPoolCreateInfo info = *app_info;
    VkDescriptorPoolSize *sizes = ARENA_COPY(&arena, info.pPoolSizes, info.poolSizeCount);
    uint32_t spare = info.maxSets < MAX_SPARE / SPARE_PER_SET ? info.maxSets * SPARE_PER_SET : MAX_SPARE;
    for (uint32_t i = 0; sizes && i < info.poolSizeCount; i++) {
        if (is_accel_struct_descriptor(sizes[i].type) && sizes[i].descriptorCount <= UINT32_MAX - spare)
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

const Hook descriptor_layout_hooks[] = {
    HOOK(vkCreateDescriptorSetLayout, create_layout),
    HOOK(vkGetDescriptorSetLayoutSupport, get_layout_support),
    HOOK(vkCreateDescriptorPool, create_pool),
    {0},
};
