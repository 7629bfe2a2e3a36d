#include "scarcity_layer.h"

/* The function that makes an object, what it takes, the object, and the function that destroys it. */
#define OBJECTS(X)                                                                                           \
    X(AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory, FreeMemory)                                      \
    X(CreateBuffer, VkBufferCreateInfo, VkBuffer, DestroyBuffer)                                             \
    X(CreateFence, VkFenceCreateInfo, VkFence, DestroyFence)                                                 \
    X(CreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout, DestroyPipelineLayout)             \
    X(CreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule, DestroyShaderModule)

Scarcity scarcity;

#define NEXT(device, name) ((PFN_vk##name)mock_device_function(device, "vk" #name))

bool scarcity_refuses(VkResult error)
{
    /* Once refused, a call is refused device memory of every other type too. */
    if (error == VK_ERROR_OUT_OF_DEVICE_MEMORY && scarcity.refusal == error)
        return true;
    if (scarcity.countdown == 0 || --scarcity.countdown > 0)
        return false;
    scarcity.refusal = error;
    return true;
}

static VkResult count(VkResult result, uint32_t objects)
{
    scarcity.device_objects += result == VK_SUCCESS ? objects : 0;
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define DEFINE_DESTROY(Handle, destroy)                                                                      \
    static void destroy(VkDevice device, Handle handle, const VkAllocationCallbacks *allocator)              \
    {                                                                                                        \
        scarcity.device_objects -= handle != VK_NULL_HANDLE;                                                 \
        NEXT(device, destroy)(device, handle, allocator);                                                    \
    }

/* What a failed call leaves in its output is undefined, so it leaves rubbish. */
#define DEFINE_BOTH(create, Info, Handle, destroy)                                                           \
    static VkResult create(VkDevice device, const Info *info, const VkAllocationCallbacks *allocator,        \
                           Handle *handle)                                                                   \
    {                                                                                                        \
        if (!scarcity_refuses(VK_ERROR_OUT_OF_DEVICE_MEMORY))                                                \
            return count(NEXT(device, create)(device, info, allocator, handle), 1);                          \
        memset(handle, 0xAB, sizeof(Handle));                                                                \
        return scarcity.refusal;                                                                             \
    }                                                                                                        \
    DEFINE_DESTROY(Handle, destroy)
/* NOLINTEND(bugprone-macro-parentheses) */

OBJECTS(DEFINE_BOTH)
DEFINE_DESTROY(VkPipeline, DestroyPipeline)

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t info_count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    memset(pipelines, 0, info_count * sizeof(VkPipeline));
    if (scarcity_refuses(VK_ERROR_OUT_OF_DEVICE_MEMORY))
        return scarcity.refusal;
    scarcity.pipelines_made += info_count;
    return count(NEXT(device, CreateComputePipelines)(device, cache, info_count, infos, allocator, pipelines),
                 info_count);
}

static VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    return scarcity_refuses(VK_ERROR_OUT_OF_DEVICE_MEMORY)
               ? scarcity.refusal
               : NEXT(device, BindBufferMemory)(device, buffer, memory, offset);
}

static VkResult MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                          VkMemoryMapFlags flags, void **data)
{
    return scarcity_refuses(VK_ERROR_OUT_OF_DEVICE_MEMORY)
               ? scarcity.refusal
               : NEXT(device, MapMemory)(device, memory, offset, size, flags, data);
}

#define OFFER_BOTH(create, Info, Handle, destroy) OFFER(create) OFFER(destroy)

PFN_vkVoidFunction scarcity_function(VkDevice device, const char *name)
{
    OBJECTS(OFFER_BOTH)
    OFFER_BOTH(CreateComputePipelines, , , DestroyPipeline)
    OFFER(BindBufferMemory)
    OFFER(MapMemory)
    return mock_device_function(device, name);
}
