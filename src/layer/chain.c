#include "layer/chain.h"

#include "layer/tables.h"

#include <string.h>
#include <vulkan/vk_layer.h>

/* Links are read and written as bytes, since they are not really of the type VkBaseOutStructure. */
static VkStructureType type_of(const void *link)
{
    return *(const VkStructureType *)link;
}

static void *next_of(const void *link)
{
    void *next;
    memcpy(&next, (const char *)link + offsetof(VkBaseOutStructure, pNext), sizeof next);
    return next;
}

static void set_next(void *link, const void *next)
{
    memcpy((char *)link + offsetof(VkBaseOutStructure, pNext), &next, sizeof next);
}

const void *chain_find(const void *chain, VkStructureType type)
{
    while (chain && type_of(chain) != type)
        chain = next_of(chain);
    return chain;
}

/* Makes the link after `link` writable, and returns it. */
static void *own_next(Arena *arena, void *link, size_t size)
{
    void *next = next_of(link);
    if (!arena_owns(arena, next) && (next = arena_copy(arena, next, size)))
        set_next(link, next);
    return next;
}

/* Makes all links before the one of this type writable, and returns the last of them. */
static void *own_up_to(Arena *arena, void *link, VkStructureType type)
{
    if (!chain_find(next_of(link), type))
        return NULL;
    while (link && type_of(next_of(link)) != type) {
        VkStructureType next_type = type_of(next_of(link));
        size_t size = next_type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO
                          ? sizeof(VkLayerDeviceCreateInfo)
                          : chained_struct_size(next_type);
        if (size)
            link = own_next(arena, link, size);
        else
            set_next(link, next_of(next_of(link)));
    }
    return link;
}

void *chain_edit(Arena *arena, void *head, VkStructureType type)
{
    void *before = own_up_to(arena, head, type);
    return before ? own_next(arena, before, chained_struct_size(type)) : NULL;
}

void *chain_edit_or_add(Arena *arena, void *head, VkStructureType type)
{
    if (chain_find(next_of(head), type))
        return chain_edit(arena, head, type);
    void *added = arena_allocate(arena, chained_struct_size(type));
    if (added) {
        memset(added, 0, chained_struct_size(type));
        memcpy(added, &type, sizeof type);
        set_next(added, next_of(head));
        set_next(head, added);
    }
    return added;
}

void chain_remove(Arena *arena, void *head, VkStructureType type)
{
    void *before = own_up_to(arena, head, type);
    if (before)
        set_next(before, next_of(next_of(before)));
}
