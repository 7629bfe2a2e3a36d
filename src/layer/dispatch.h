/* How calls reach the layer, and how they leave it for the next one. */
#ifndef COPPICE_LAYER_DISPATCH_H
#define COPPICE_LAYER_DISPATCH_H

#include "layer/core/newer_vulkan.h"

#define LAYER_NAME "VK_LAYER_COPPICE_ray_tracing"

/* The functions that we call on the next layer, each with the suffix of the extension that brought it. */
#define INSTANCE_FUNCTIONS(X)                                                                                \
    X(DestroyInstance, )                                                                                     \
    X(EnumerateDeviceExtensionProperties, )                                                                  \
    X(GetPhysicalDeviceExternalBufferProperties, KHR)                                                        \
    X(GetPhysicalDeviceFeatures, )                                                                           \
    X(GetPhysicalDeviceFeatures2, KHR)                                                                       \
    X(GetPhysicalDeviceFormatProperties, )                                                                   \
    X(GetPhysicalDeviceFormatProperties2, KHR)                                                               \
    X(GetPhysicalDeviceMemoryProperties, )                                                                   \
    X(GetPhysicalDeviceMemoryProperties2, KHR)                                                               \
    X(GetPhysicalDeviceProperties, )                                                                         \
    X(GetPhysicalDeviceProperties2, KHR)                                                                     \
    X(GetPhysicalDeviceQueueFamilyProperties, )                                                              \
    X(GetPhysicalDeviceToolProperties, )                                                                     \
    X(GetPhysicalDeviceToolPropertiesEXT, )                                                                  \
    X(SetDebugUtilsObjectNameEXT, )                                                                          \
    X(SetDebugUtilsObjectTagEXT, )                                                                           \
    X(CreateDebugUtilsMessengerEXT, )                                                                        \
    X(DestroyDebugUtilsMessengerEXT, )

#define DEVICE_FUNCTIONS(X)                                                                                  \
    X(AllocateCommandBuffers, )                                                                              \
    X(AllocateMemory, )                                                                                      \
    X(BeginCommandBuffer, )                                                                                  \
    X(BindBufferMemory, )                                                                                    \
    X(BindBufferMemory2, KHR)                                                                                \
    X(CmdBeginConditionalRendering, EXT)                                                                     \
    X(CmdBindPipeline, )                                                                                     \
    X(CmdBindShaders, EXT)                                                                                   \
    X(CmdClearAttachments, )                                                                                 \
    X(CmdCopyBuffer, )                                                                                       \
    X(CmdCopyQueryPoolResults, )                                                                             \
    X(CmdEndConditionalRendering, EXT)                                                                       \
    X(CmdExecuteCommands, )                                                                                  \
    X(CmdFillBuffer, )                                                                                       \
    X(CmdPipelineBarrier, )                                                                                  \
    X(CmdPipelineBarrier2, KHR)                                                                              \
    X(CmdPushConstants, )                                                                                    \
    X(CmdPushConstants2, KHR)                                                                                \
    X(CmdPushDescriptorSet, KHR)                                                                             \
    X(CmdPushDescriptorSet2, KHR)                                                                            \
    X(CmdPushDescriptorSetWithTemplate, KHR)                                                                 \
    X(CmdPushDescriptorSetWithTemplate2, KHR)                                                                \
    X(CmdResetEvent, )                                                                                       \
    X(CmdResetEvent2, KHR)                                                                                   \
    X(CmdResetQueryPool, )                                                                                   \
    X(CmdSetEvent, )                                                                                         \
    X(CmdSetEvent2, KHR)                                                                                     \
    X(CmdWaitEvents, )                                                                                       \
    X(CmdWaitEvents2, KHR)                                                                                   \
    X(CmdWriteBufferMarker, AMD)                                                                             \
    X(CmdWriteBufferMarker2, AMD)                                                                            \
    X(CmdWriteTimestamp, )                                                                                   \
    X(CmdWriteTimestamp2, KHR)                                                                               \
    X(CreateBuffer, )                                                                                        \
    X(CreateCommandPool, )                                                                                   \
    X(CreateComputePipelines, )                                                                              \
    X(CreateDescriptorPool, )                                                                                \
    X(CreateDescriptorSetLayout, )                                                                           \
    X(CreateDescriptorUpdateTemplate, KHR)                                                                   \
    X(CreateFence, )                                                                                         \
    X(CreateGraphicsPipelines, )                                                                             \
    X(CreatePipelineCache, )                                                                                 \
    X(CreateQueryPool, )                                                                                     \
    X(CreateRenderPass, )                                                                                    \
    X(CreateRenderPass2, KHR)                                                                                \
    X(CreateShaderModule, )                                                                                  \
    X(CreateShaders, EXT)                                                                                    \
    X(DebugMarkerSetObjectName, EXT)                                                                         \
    X(DebugMarkerSetObjectTag, EXT)                                                                          \
    X(DestroyBuffer, )                                                                                       \
    X(DestroyCommandPool, )                                                                                  \
    X(DestroyDescriptorUpdateTemplate, KHR)                                                                  \
    X(DestroyDevice, )                                                                                       \
    X(DestroyFence, )                                                                                        \
    X(DestroyPipelineCache, )                                                                                \
    X(DestroyPrivateDataSlot, EXT)                                                                           \
    X(DestroyQueryPool, )                                                                                    \
    X(DeviceWaitIdle, )                                                                                      \
    X(EndCommandBuffer, )                                                                                    \
    X(FreeCommandBuffers, )                                                                                  \
    X(FreeMemory, )                                                                                          \
    X(GetBufferDeviceAddress, KHR)                                                                           \
    X(GetBufferMemoryRequirements, )                                                                         \
    X(GetBufferMemoryRequirements2, KHR)                                                                     \
    X(GetDescriptorSetLayoutSupport, KHR)                                                                    \
    X(GetDeviceBufferMemoryRequirements, KHR)                                                                \
    X(GetPipelineCacheData, )                                                                                \
    X(GetPrivateData, EXT)                                                                                   \
    X(GetQueryPoolResults, )                                                                                 \
    X(GetShaderBinaryData, EXT)                                                                              \
    X(MapMemory, )                                                                                           \
    X(QueueSubmit, )                                                                                         \
    X(QueueSubmit2, KHR)                                                                                     \
    X(QueueWaitIdle, )                                                                                       \
    X(ResetCommandBuffer, )                                                                                  \
    X(ResetCommandPool, )                                                                                    \
    X(ResetQueryPool, EXT)                                                                                   \
    X(SetPrivateData, EXT)                                                                                   \
    X(UpdateDescriptorSetWithTemplate, KHR)                                                                  \
    X(UpdateDescriptorSets, )                                                                                \
    X(WaitForFences, )

#define DISPATCH_MEMBER(name, suffix) PFN_vk##name##suffix name;

typedef struct InstanceDispatch {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    INSTANCE_FUNCTIONS(DISPATCH_MEMBER)
} InstanceDispatch;

typedef struct DeviceDispatch {
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
    DEVICE_FUNCTIONS(DISPATCH_MEMBER)
} DeviceDispatch;

/* Only within vkCreateInstance: afterwards the loader answers with the top of the chain, that is, with us. */
void instance_dispatch_load(InstanceDispatch *next, PFN_vkGetInstanceProcAddr get, VkInstance instance,
                            uint32_t api_version);
PFN_vkVoidFunction instance_dispatch_find(const InstanceDispatch *next, VkInstance instance,
                                          const char *name);
void device_dispatch_load(DeviceDispatch *next, PFN_vkGetDeviceProcAddr get, VkDevice device);

/* Our record of an instance or device, found from any dispatchable handle that descends from it. */
VkResult dispatch_register(const void *dispatchable, void *record);
void dispatch_unregister(const void *record);
void *dispatch_record(const void *dispatchable);
/* Calls `farewell` if this process, and not a forked child, exits with the record still registered. The
 * driver may be gone by then. */
void dispatch_at_exit(const void *record, void (*farewell)(void *record));

/* One function that we intercept, under its core name and its KHR or EXT name alike. Each file ends with
 * a list of its own, closed by an empty row. */
typedef struct Hook {
    const char *name;
    PFN_vkVoidFunction function;
} Hook;

/* Compiles only if the function has the type that the name demands. */
#define HOOK(name, function)                                                                                 \
    {                                                                                                        \
#name, _Generic(&(function), PFN_##name : (PFN_vkVoidFunction)(function))                            \
    }

PFN_vkVoidFunction hook_find(const Hook *hooks, const char *name);

extern const Hook acceleration_structure_hooks[], barrier_hooks[], bound_state_hooks[], buffer_hooks[],
    capture_hooks[], command_buffer_hooks[], debug_marker_hooks[], debug_utils_hooks[],
    deferred_operation_hooks[], descriptor_set_hooks[], descriptor_template_hooks[], device_hooks[],
    instance_hooks[], messenger_hooks[], physical_device_hooks[], private_data_hooks[], properties_hooks[],
    query_pool_hooks[], queue_hooks[], render_pass_hooks[], shader_hooks[], structure_command_hooks[];

#endif
