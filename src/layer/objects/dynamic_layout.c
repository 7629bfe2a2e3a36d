#include "layer/objects/dynamic_layout.h"

#include "layer/objects/shadow_layout.h"

#include <string.h>

struct DynamicLayout {
    DynamicLayout *next;
    VkPipelineLayout handle;
    VkPipelineLayoutCreateInfo info;
    VkDescriptorSetLayout sets[]; /* and then the ranges of push constants */
};

static size_t sets_size(const VkPipelineLayoutCreateInfo *info)
{
    return info->setLayoutCount * sizeof(VkDescriptorSetLayout);
}

static size_t ranges_size(const VkPipelineLayoutCreateInfo *info)
{
    return info->pushConstantRangeCount * sizeof(VkPushConstantRange);
}

static bool are_equal(const VkPipelineLayoutCreateInfo *a, const VkPipelineLayoutCreateInfo *b)
{
    return a->flags == b->flags && sets_size(a) == sets_size(b) && ranges_size(a) == ranges_size(b) &&
           (!sets_size(a) || memcmp(a->pSetLayouts, b->pSetLayouts, sets_size(a)) == 0) &&
           (!ranges_size(a) || memcmp(a->pPushConstantRanges, b->pPushConstantRanges, ranges_size(a)) == 0);
}

VkResult dynamic_layout_get(const Device *device, const VkAllocationCallbacks *allocator,
                            DynamicLayout **list, const VkPipelineLayoutCreateInfo *info,
                            VkPipelineLayout *handle)
{
    for (const DynamicLayout *known = *list; known; known = known->next) {
        if (are_equal(&known->info, info)) {
            *handle = known->handle;
            return VK_SUCCESS;
        }
    }
    DynamicLayout *added = host_allocate(allocator, sizeof *added + sets_size(info) + ranges_size(info),
                                         VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
    if (!added)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    added->info = *info;
    added->info.pNext = NULL;
    if (sets_size(info))
        added->info.pSetLayouts = memcpy(added->sets, info->pSetLayouts, sets_size(info));
    if (ranges_size(info))
        added->info.pPushConstantRanges =
            memcpy(added->sets + info->setLayoutCount, info->pPushConstantRanges, ranges_size(info));
    const VkResult result =
        pipeline_layout_create(device, &added->info, host_callbacks(allocator), &added->handle);
    if (result != VK_SUCCESS) {
        host_free(allocator, added);
        return result;
    }
    added->next = *list;
    *list = added;
    *handle = added->handle;
    return VK_SUCCESS;
}

void dynamic_layouts_free(const Device *device, const VkAllocationCallbacks *allocator, DynamicLayout **list)
{
    while (*list) {
        DynamicLayout *first = *list;
        *list = first->next;
        pipeline_layout_destroy(device, first->handle, host_callbacks(allocator));
        host_free(allocator, first);
    }
}
