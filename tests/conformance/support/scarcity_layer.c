#include "scarcity_layer.h"

#include <string.h>
#include <vulkan/vk_layer.h>

/* The function that makes an object, what it takes, the object, and the function that destroys it. */
#define OBJECTS(X)                                                                                           \
    X(AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory, FreeMemory)                                      \
    X(CreateBuffer, VkBufferCreateInfo, VkBuffer, DestroyBuffer)                                             \
    X(CreateFence, VkFenceCreateInfo, VkFence, DestroyFence)                                                 \
    X(CreatePipelineLayout, VkPipelineLayoutCreateInfo, VkPipelineLayout, DestroyPipelineLayout)             \
    X(CreateShaderModule, VkShaderModuleCreateInfo, VkShaderModule, DestroyShaderModule)

Scarcity scarcity;

static VkInstance instance;
static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;

#define NEXT(device, name) ((PFN_vk##name)next_device_function(device, "vk" #name))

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

/* The loader's two structures begin alike. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *link = chain;
    while (link->sType != type || link->function != VK_LAYER_LINK_INFO)
        link = link->pNext;
    return (void *)link;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result =
        ((PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance"))(info, allocator, handle);
    instance = *handle;
    return result;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    next_device_function = next->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = next->pNext;
    if (scarcity_refuses(VK_ERROR_OUT_OF_DEVICE_MEMORY))
        return scarcity.refusal;
    return ((PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance, "vkCreateDevice"))(
        physical, info, allocator, handle);
}

#define OFFER(function)                                                                                      \
    if (!strcmp(name, "vk" #function))                                                                       \
        return (PFN_vkVoidFunction)(function);
#define OFFER_BOTH(create, Info, Handle, destroy) OFFER(create) OFFER(destroy)

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    OBJECTS(OFFER_BOTH)
    OFFER_BOTH(CreateComputePipelines, , , DestroyPipeline)
    OFFER(BindBufferMemory)
    OFFER(MapMemory)
    OFFER(GetDeviceProcAddr)
    return next_device_function(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance handle, const char *name)
{
    OFFER(CreateInstance)
    OFFER(CreateDevice)
    OFFER(GetInstanceProcAddr)
    return handle ? next_instance_function(handle, name) : NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    return VK_SUCCESS;
}
