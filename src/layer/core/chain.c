#include "layer/core/chain.h"

#include "layer/core/struct_sizes.h"
#include "os/memory.h"

#include <string.h>
#include <vulkan/vk_layer.h>

/* A node is one struct of a chain. Its pNext is copied as bytes, since a cast to VkBaseOutStructure would
 * break strict aliasing. */
static VkStructureType type_of(const void *node)
{
    return *(const VkStructureType *)node;
}

static void *next_of(const void *node)
{
    void *next;
    memcpy(&next, (const char *)node + offsetof(VkBaseOutStructure, pNext), sizeof next);
    return next;
}

static void set_next(void *node, const void *next)
{
    memcpy((char *)node + offsetof(VkBaseOutStructure, pNext), &next, sizeof next);
}

const void *chain_find(const void *chain, VkStructureType type)
{
    while (chain && type_of(chain) != type)
        chain = next_of(chain);
    return chain;
}

/* Of an unknown struct we copy more bytes than any has: the largest that an application fills in has a few
 * hundred. A layer or driver that knows the struct reads no further than its end. */
static void *copy_node(Arena *arena, const void *node)
{
    const size_t size = type_of(node) == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO
                            ? sizeof(VkLayerDeviceCreateInfo)
                            : chained_struct_size(type_of(node));
    if (size)
        return arena_copy(arena, node, size);
    void *copy = arena_allocate(arena, OS_SAFE_COPY_SIZE);
    if (copy && os_safe_copy(copy, node) >= sizeof(VkBaseInStructure))
        return copy;
    arena->failed = true;
    return NULL;
}

/* Makes the node after `node` writable, and returns it. */
static void *make_next_writable(Arena *arena, void *node)
{
    void *next = next_of(node);
    if (!arena_owns(arena, next) && (next = copy_node(arena, next)))
        set_next(node, next);
    return next;
}

/* Makes all nodes before the one of this type writable, and returns the last of them. */
static void *make_writable_before(Arena *arena, void *node, VkStructureType type)
{
    if (!chain_find(next_of(node), type))
        return NULL;
    while (node && type_of(next_of(node)) != type)
        node = make_next_writable(arena, node);
    return node;
}

void *chain_edit(Arena *arena, void *head, VkStructureType type)
{
    void *before = make_writable_before(arena, head, type);
    return before ? make_next_writable(arena, before) : NULL;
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
    void *before = make_writable_before(arena, head, type);
    if (before)
        set_next(before, next_of(next_of(before)));
}

void chain_query_without(void *head, bool (*excluded)(VkStructureType type), void (*query)(void *user),
                         void *user)
{
    while (next_of(head) && !excluded(type_of(next_of(head))))
        head = next_of(head);
    const void *unlinked = next_of(head);
    if (!unlinked) {
        query(user);
        return;
    }
    set_next(head, next_of(unlinked));
    chain_query_without(head, excluded, query, user);
    set_next(head, unlinked);
}
