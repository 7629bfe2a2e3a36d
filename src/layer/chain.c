#include "layer/chain.h"

#include "layer/safe_copy.h"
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

/* Of an unknown struct we take more bytes than any has: the largest that an application fills in has a few
 * hundred. Whoever knows the struct reads no further than its end. */
static void *copy_link(Arena *arena, const void *link)
{
    const size_t size = type_of(link) == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO
                            ? sizeof(VkLayerDeviceCreateInfo)
                            : chained_struct_size(type_of(link));
    if (size)
        return arena_copy(arena, link, size);
    void *copy = arena_allocate(arena, SAFE_COPY_SIZE);
    if (copy && safe_copy(copy, link) >= sizeof(VkBaseInStructure))
        return copy;
    arena->failed = true;
    return NULL;
}

/* Makes the link after `link` writable, and returns it. */
static void *own_next(Arena *arena, void *link)
{
    void *next = next_of(link);
    if (!arena_owns(arena, next) && (next = copy_link(arena, next)))
        set_next(link, next);
    return next;
}

/* Makes all links before the one of this type writable, and returns the last of them. */
static void *own_up_to(Arena *arena, void *link, VkStructureType type)
{
    if (!chain_find(next_of(link), type))
        return NULL;
    while (link && type_of(next_of(link)) != type)
        link = own_next(arena, link);
    return link;
}

void *chain_edit(Arena *arena, void *head, VkStructureType type)
{
    void *before = own_up_to(arena, head, type);
    return before ? own_next(arena, before) : NULL;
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

void chain_query_without(void *head, bool (*unwanted)(VkStructureType type), void (*query)(void *user),
                         void *user)
{
    while (next_of(head) && !unwanted(type_of(next_of(head))))
        head = next_of(head);
    const void *unlinked = next_of(head);
    if (!unlinked) {
        query(user);
        return;
    }
    set_next(head, next_of(unlinked));
    chain_query_without(head, unwanted, query, user);
    set_next(head, unlinked);
}
