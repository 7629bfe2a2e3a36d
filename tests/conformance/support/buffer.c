#include "buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 64 << 20
};

typedef struct Block {
    struct Block *next;
    Buffer whole;
    VkDeviceMemory memory;
    VkDeviceSize used;
    /* Set in a block for staging. */
    uint8_t *mapped;
} Block;

typedef struct Guarded {
    struct Guarded *next;
    const char *purpose;
    Buffer buffer;
    uint32_t fill_pattern;
    const uint8_t *copy;
} Guarded;

static VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize unit)
{
    return ((size + unit - 1) / unit) * unit;
}

static VkBuffer create_buffer(VkDeviceSize size, VkBufferUsageFlags usage, VkBufferCreateFlags flags,
                              const void *chain)
{
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = chain,
        .flags = flags,
        .size = size,
        .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    VkBuffer buffer;
    CHECK_ALLOCATING(vkCreateBuffer(device.handle, &info, NULL, &buffer));
    return buffer;
}

static uint32_t memory_type(uint32_t allowed, VkMemoryPropertyFlags wanted)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device.physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if (((allowed >> i) & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    REQUIRE(wanted & VK_MEMORY_PROPERTY_HOST_CACHED_BIT, "no memory has properties %#x", wanted);
    return memory_type(allowed, wanted & ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

static VkDeviceMemory bind_memory(VkBuffer buffer, VkMemoryPropertyFlags properties,
                                  VkMemoryAllocateFlags flags, const void *chain)
{
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device.handle, buffer, &needs);
    const VkMemoryAllocateFlagsInfo with_flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, chain, flags,
                                                  0};
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = flags ? &with_flags : chain,
        .allocationSize = needs.size,
        .memoryTypeIndex = memory_type(needs.memoryTypeBits, properties),
    };
    VkDeviceMemory memory;
    CHECK_ALLOCATING(vkAllocateMemory(device.handle, &info, NULL, &memory));
    CHECK(vkBindBufferMemory(device.handle, buffer, memory, 0));
    return memory;
}

static Block *add_block(VkDeviceSize size, bool staging)
{
    Block *block = calloc(1, sizeof *block);
    REQUIRE(block, "out of memory");
    block->next = device.blocks;
    device.blocks = block;

    if (staging) {
        block->whole.handle = create_buffer(size, 0, 0, NULL);
        block->memory =
            bind_memory(block->whole.handle,
                        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                            VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
                        0, NULL);
        CHECK(vkMapMemory(device.handle, block->memory, 0, size, 0, (void **)&block->mapped));
    } else {
        VkBufferUsageFlags usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                   VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        if (!device.options.without_layer)
            usage |= VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
        if (device.options.ray_pipelines)
            usage |= VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
        block->whole.handle = create_buffer(size, usage, 0, NULL);
        block->memory = bind_memory(block->whole.handle, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                    VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, NULL);
        const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                                block->whole.handle};
        block->whole.address = device.GetBufferDeviceAddressKHR(device.handle, &info);
    }
    block->whole.size = size;
    return block;
}

/* A range of device memory or, if `mapped` is given, of staging memory. */
static Buffer suballocate(VkDeviceSize size, uint8_t **mapped)
{
    size = round_up(size, 256);
    Block *block = device.blocks;
    while (block && (!block->mapped != !mapped || block->used + size > block->whole.size))
        block = block->next;
    if (!block)
        block = add_block(size > BLOCK_SIZE ? size : BLOCK_SIZE, mapped);
    if (mapped)
        *mapped = block->mapped + block->used;
    block->used += size;
    return buffer_part(block->whole, block->used - size, size);
}

Buffer buffer_part(Buffer buffer, VkDeviceSize offset, VkDeviceSize size)
{
    return (Buffer){buffer.handle, buffer.offset + offset, size, buffer.address + offset};
}

static void transfer_barrier(void)
{
    barrier(transfers(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_TRANSFER_READ_BIT);
}

static void fill(VkBuffer handle, VkDeviceSize begin, VkDeviceSize end, uint32_t word)
{
    if (begin < end)
        vkCmdFillBuffer(transfers(), handle, begin, end - begin, word);
}

/* The fill pattern differs from buffer to buffer, since any one value is some field's right initial value. */
Buffer buffer_guard(const char *purpose, VkBuffer handle, VkDeviceSize offset, VkDeviceSize size)
{
    static const uint32_t fill_pattern[] = {0xDEADBEEF, 0x01010101, 0xFFFFFFFF, 0x7F7F7F7F,
                                            0x80402010, 0x00000003, 0x3F9D70A4};
    Guarded *guarded = malloc(sizeof *guarded);
    REQUIRE(guarded, "out of memory");
    *guarded = (Guarded){device.guarded,
                         purpose,
                         {handle, offset, size, 0},
                         fill_pattern[random_below(COUNT(fill_pattern))],
                         NULL};
    device.guarded = guarded;
    fill(handle, ((offset - GUARD_SIZE) / 4) * 4, round_up(offset + size + GUARD_SIZE, 4),
         guarded->fill_pattern);
    return guarded->buffer;
}

Buffer buffer_create(const char *purpose, VkDeviceSize size, uint32_t misalignment)
{
    const Buffer buffer = buffer_part(suballocate(GUARD_SIZE + misalignment + size + GUARD_SIZE, NULL),
                                      GUARD_SIZE + misalignment, size);
    buffer_guard(purpose, buffer.handle, buffer.offset, size);
    return buffer;
}

Buffer buffer_with_data(const char *purpose, const void *data, VkDeviceSize size, uint32_t misalignment)
{
    const Buffer buffer = buffer_create(purpose, size, misalignment);
    buffer_write(buffer, data);
    return buffer;
}

void buffer_write(Buffer buffer, const void *data)
{
    if (!buffer.size)
        return;
    uint8_t *mapped;
    const Buffer staging = suballocate(buffer.size, &mapped);
    memcpy(mapped, data, buffer.size);
    transfer_barrier();
    vkCmdCopyBuffer(transfers(), staging.handle, buffer.handle, 1,
                    &(VkBufferCopy){staging.offset, buffer.offset, buffer.size});
}

void buffer_poison(Buffer buffer)
{
    transfer_barrier();
    fill(buffer.handle, round_up(buffer.offset, 4), ((buffer.offset + buffer.size) / 4) * 4, 0xBAADF00D);
}

void *buffer_read(Buffer buffer)
{
    uint8_t *mapped;
    const Buffer staging = suballocate(buffer.size, &mapped);
    barrier(commands(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
            VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
    if (buffer.size)
        vkCmdCopyBuffer(commands(), buffer.handle, staging.handle, 1,
                        &(VkBufferCopy){buffer.offset, staging.offset, buffer.size});
    submit();
    return mapped;
}

static void check_guard(const Guarded *guarded, const uint8_t *copy, VkDeviceSize offset)
{
    for (VkDeviceSize i = 0; i < GUARD_SIZE; i++) {
        if (copy[i] == (uint8_t)(guarded->fill_pattern >> (((offset + i) % 4) * 8)))
            continue;
        print_error("%s of %llu bytes: byte %lld was written\n", guarded->purpose,
                    (unsigned long long)guarded->buffer.size,
                    (long long)(offset + i - guarded->buffer.offset));
        device_add_error();
        return;
    }
}

static void check_guards(void)
{
    Guarded *list = device.guarded;
    device.guarded = NULL;
    if (!list)
        return;
    for (Guarded *guarded = list; guarded; guarded = guarded->next) {
        uint8_t *mapped;
        const Buffer buffer = guarded->buffer, staging = suballocate((VkDeviceSize)2 * GUARD_SIZE, &mapped);
        const VkBufferCopy regions[] = {
            {buffer.offset - GUARD_SIZE, staging.offset, GUARD_SIZE},
            {buffer.offset + buffer.size, staging.offset + GUARD_SIZE, GUARD_SIZE},
        };
        vkCmdCopyBuffer(commands(), buffer.handle, staging.handle, COUNT(regions), regions);
        guarded->copy = mapped;
    }
    submit();
    while (list) {
        Guarded *guarded = list;
        check_guard(guarded, guarded->copy, guarded->buffer.offset - GUARD_SIZE);
        check_guard(guarded, guarded->copy + GUARD_SIZE, guarded->buffer.offset + guarded->buffer.size);
        list = guarded->next;
        free(guarded);
    }
}

static void destroy_buffer(void *buffer)
{
    vkDestroyBuffer(device.handle, *(VkBuffer *)buffer, NULL);
}

static void free_memory(void *memory)
{
    check_guards();
    vkFreeMemory(device.handle, *(VkDeviceMemory *)memory, NULL);
}

VkBuffer buffer_unbound(VkDeviceSize size, VkBufferUsageFlags usage, VkBufferCreateFlags flags,
                        const void *chain)
{
    VkBuffer buffer = create_buffer(size, usage, flags, chain);
    DEFER_HANDLE(destroy_buffer, buffer);
    return buffer;
}

VkDeviceMemory buffer_bind(VkBuffer buffer, VkMemoryAllocateFlags flags, const void *chain)
{
    VkDeviceMemory memory = bind_memory(buffer, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, flags, chain);
    DEFER_HANDLE(free_memory, memory);
    return memory;
}

static void release_blocks(VkDeviceSize kept_size)
{
    check_guards();
    for (Block **link = &device.blocks; *link;) {
        Block *block = *link;
        block->used = 0;
        if (block->whole.size == kept_size) {
            link = &block->next;
            continue;
        }
        vkDestroyBuffer(device.handle, block->whole.handle, NULL);
        vkFreeMemory(device.handle, block->memory, NULL);
        *link = block->next;
        free(block);
    }
}

void buffers_release(void)
{
    release_blocks(BLOCK_SIZE);
}

void buffers_destroy(void)
{
    release_blocks(UINT64_MAX);
}
