#include "out_of_memory_layer.h"

/* The function that makes an object, what it takes, the object, and the function that destroys it. */
#define OBJECTS(X)                                                                                           \
    X(AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory, FreeMemory)                                      \
    X(CreateBuffer, VkBufferCreateInfo, VkBuffer, DestroyBuffer)                                             \
    X(CreateFence, VkFenceCreateInfo, VkFence, DestroyFence)                                                 \
    X(CreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout, DestroyPipelineLayout)             \
    X(CreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule, DestroyShaderModule)

OomState oom;

#define NEXT(device, name) ((PFN_vk##name)mock_device_function(device, "vk" #name))

bool oom_should_fail(VkResult error)
{
    /* After one failure, the call's allocations of every other memory type fail too. */
    if (error == VK_ERROR_OUT_OF_DEVICE_MEMORY && oom.injected_error == error)
        return true;
    if (oom.countdown == 0 || --oom.countdown > 0)
        return false;
    oom.injected_error = error;
    return true;
}

static VkResult count(VkResult result, uint32_t objects)
{
    oom.device_objects += result == VK_SUCCESS ? objects : 0;
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define DEFINE_DESTROY(Handle, destroy)                                                                      \
    static void destroy(VkDevice device, Handle handle, const VkAllocationCallbacks *allocator)              \
    {                                                                                                        \
        oom.device_objects -= handle != VK_NULL_HANDLE;                                                      \
        NEXT(device, destroy)(device, handle, allocator);                                                    \
    }

/* What a failed call leaves in its output is undefined, so this writes garbage there. */
#define DEFINE_BOTH(create, Info, Handle, destroy)                                                           \
    static VkResult create(VkDevice device, const Info *info, const VkAllocationCallbacks *allocator,        \
                           Handle *handle)                                                                   \
    {                                                                                                        \
        if (!oom_should_fail(VK_ERROR_OUT_OF_DEVICE_MEMORY))                                                 \
            return count(NEXT(device, create)(device, info, allocator, handle), 1);                          \
        memset(handle, 0xAB, sizeof(Handle));                                                                \
        return oom.injected_error;                                                                           \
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
    if (oom_should_fail(VK_ERROR_OUT_OF_DEVICE_MEMORY))
        return oom.injected_error;
    oom.pipelines_made += info_count;
    return count(NEXT(device, CreateComputePipelines)(device, cache, info_count, infos, allocator, pipelines),
                 info_count);
}

static VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    return oom_should_fail(VK_ERROR_OUT_OF_DEVICE_MEMORY)
               ? oom.injected_error
               : NEXT(device, BindBufferMemory)(device, buffer, memory, offset);
}

static VkResult MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                          VkMemoryMapFlags flags, void **data)
{
    return oom_should_fail(VK_ERROR_OUT_OF_DEVICE_MEMORY)
               ? oom.injected_error
               : NEXT(device, MapMemory)(device, memory, offset, size, flags, data);
}

#define RETURN_EITHER_IF_NAMED(create, Info, Handle, destroy) RETURN_IF_NAMED(create) RETURN_IF_NAMED(destroy)

PFN_vkVoidFunction oom_device_function(VkDevice device, const char *name)
{
    OBJECTS(RETURN_EITHER_IF_NAMED)
    RETURN_EITHER_IF_NAMED(CreateComputePipelines, , , DestroyPipeline)
    RETURN_IF_NAMED(BindBufferMemory)
    RETURN_IF_NAMED(MapMemory)
    return mock_device_function(device, name);
}
