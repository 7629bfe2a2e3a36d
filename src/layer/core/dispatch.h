/* The dispatch tables, through which calls go on to the next layer or the driver. */
#ifndef COPPICE_LAYER_CORE_DISPATCH_H
#define COPPICE_LAYER_CORE_DISPATCH_H

#include "layer/core/newer_vulkan.h"

/* The functions that we call on the next layer, each with the suffix of the extension that brought it. */
#define INSTANCE_FUNCTIONS(X)                                                                                \
    X(DestroyInstance, )                                                                                     \
    X(EnumerateDeviceExtensionProperties, )                                                                  \
    X(GetPhysicalDeviceDescriptorSizeEXT, )                                                                  \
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
    X(CmdBeginConditionalRendering2, EXT)                                                                    \
    X(CmdBeginTransformFeedback2, EXT)                                                                       \
    X(CmdBindDescriptorBufferEmbeddedSamplers, EXT)                                                          \
    X(CmdBindDescriptorBufferEmbeddedSamplers2, EXT)                                                         \
    X(CmdBindDescriptorBuffers, EXT)                                                                         \
    X(CmdBindDescriptorSets, )                                                                               \
    X(CmdBindDescriptorSets2, KHR)                                                                           \
    X(CmdBindIndexBuffer3, KHR)                                                                              \
    X(CmdBindPipeline, )                                                                                     \
    X(CmdBindResourceHeap, EXT)                                                                              \
    X(CmdBindSamplerHeap, EXT)                                                                               \
    X(CmdBindShaders, EXT)                                                                                   \
    X(CmdBindTransformFeedbackBuffers2, EXT)                                                                 \
    X(CmdBindVertexBuffers3, KHR)                                                                            \
    X(CmdClearAttachments, )                                                                                 \
    X(CmdCopyBuffer, )                                                                                       \
    X(CmdCopyImageToMemory, KHR)                                                                             \
    X(CmdCopyMemory, KHR)                                                                                    \
    X(CmdCopyMemoryToImage, KHR)                                                                             \
    X(CmdCopyQueryPoolResults, )                                                                             \
    X(CmdCopyQueryPoolResultsToMemory, KHR)                                                                  \
    X(CmdDispatch, )                                                                                         \
    X(CmdDispatchIndirect, )                                                                                 \
    X(CmdDispatchIndirect2, KHR)                                                                             \
    X(CmdDrawIndexedIndirect2, KHR)                                                                          \
    X(CmdDrawIndexedIndirectCount2, KHR)                                                                     \
    X(CmdDrawIndirect2, KHR)                                                                                 \
    X(CmdDrawIndirectByteCount2, EXT)                                                                        \
    X(CmdDrawIndirectCount2, KHR)                                                                            \
    X(CmdDrawMeshTasksIndirect2, EXT)                                                                        \
    X(CmdDrawMeshTasksIndirectCount2, EXT)                                                                   \
    X(CmdEndConditionalRendering, EXT)                                                                       \
    X(CmdEndTransformFeedback2, EXT)                                                                         \
    X(CmdExecuteCommands, )                                                                                  \
    X(CmdFillBuffer, )                                                                                       \
    X(CmdFillMemory, KHR)                                                                                    \
    X(CmdPipelineBarrier, )                                                                                  \
    X(CmdPipelineBarrier2, KHR)                                                                              \
    X(CmdPushConstants, )                                                                                    \
    X(CmdPushConstants2, KHR)                                                                                \
    X(CmdPushData, EXT)                                                                                      \
    X(CmdPushDescriptorSet, KHR)                                                                             \
    X(CmdPushDescriptorSet2, KHR)                                                                            \
    X(CmdPushDescriptorSetWithTemplate, KHR)                                                                 \
    X(CmdPushDescriptorSetWithTemplate2, KHR)                                                                \
    X(CmdResetEvent, )                                                                                       \
    X(CmdResetEvent2, KHR)                                                                                   \
    X(CmdResetQueryPool, )                                                                                   \
    X(CmdSetDescriptorBufferOffsets, EXT)                                                                    \
    X(CmdSetDescriptorBufferOffsets2, EXT)                                                                   \
    X(CmdSetEvent, )                                                                                         \
    X(CmdSetEvent2, KHR)                                                                                     \
    X(CmdUpdateMemory, KHR)                                                                                  \
    X(CmdWaitEvents, )                                                                                       \
    X(CmdWaitEvents2, KHR)                                                                                   \
    X(CmdWriteBufferMarker, AMD)                                                                             \
    X(CmdWriteBufferMarker2, AMD)                                                                            \
    X(CmdWriteMarkerToMemory, AMD)                                                                           \
    X(CmdWriteTimestamp, )                                                                                   \
    X(CmdWriteTimestamp2, KHR)                                                                               \
    X(CreateBuffer, )                                                                                        \
    X(CreateCommandPool, )                                                                                   \
    X(CreateComputePipelines, )                                                                              \
    X(CreateDescriptorPool, )                                                                                \
    X(CreateDescriptorSetLayout, )                                                                           \
    X(CreateDescriptorUpdateTemplate, KHR)                                                                   \
    X(CreateExecutionGraphPipelines, AMDX)                                                                   \
    X(CreateFence, )                                                                                         \
    X(CreateGraphicsPipelines, )                                                                             \
    X(CreatePipelineBinaries, KHR)                                                                           \
    X(CreatePipelineCache, )                                                                                 \
    X(CreatePipelineLayout, )                                                                                \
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
    X(DestroyPipeline, )                                                                                     \
    X(DestroyPipelineBinary, KHR)                                                                            \
    X(DestroyPipelineCache, )                                                                                \
    X(DestroyPipelineLayout, )                                                                               \
    X(DestroyPrivateDataSlot, EXT)                                                                           \
    X(DestroyQueryPool, )                                                                                    \
    X(DestroyShaderModule, )                                                                                 \
    X(DeviceWaitIdle, )                                                                                      \
    X(EndCommandBuffer, )                                                                                    \
    X(FreeCommandBuffers, )                                                                                  \
    X(GetBufferDeviceAddress, KHR)                                                                           \
    X(GetBufferMemoryRequirements, )                                                                         \
    X(GetBufferMemoryRequirements2, KHR)                                                                     \
    X(GetDescriptor, EXT)                                                                                    \
    X(GetDescriptorSetLayoutSupport, KHR)                                                                    \
    X(GetDeviceBufferMemoryRequirements, KHR)                                                                \
    X(GetPipelineBinaryData, KHR)                                                                            \
    X(GetPipelineCacheData, )                                                                                \
    X(GetPipelineExecutableProperties, KHR)                                                                  \
    X(GetPipelineKey, KHR)                                                                                   \
    X(GetPipelineProperties, EXT)                                                                            \
    X(GetPrivateData, EXT)                                                                                   \
    X(GetQueryPoolResults, )                                                                                 \
    X(GetShaderBinaryData, EXT)                                                                              \
    X(GetShaderInfo, AMD)                                                                                    \
    X(GetShaderModuleCreateInfoIdentifier, EXT)                                                              \
    X(GetShaderModuleIdentifier, EXT)                                                                        \
    X(QueueSubmit, )                                                                                         \
    X(QueueSubmit2, KHR)                                                                                     \
    X(QueueWaitIdle, )                                                                                       \
    X(ReleaseCapturedPipelineData, KHR)                                                                      \
    X(ResetCommandBuffer, )                                                                                  \
    X(ResetCommandPool, )                                                                                    \
    X(ResetQueryPool, EXT)                                                                                   \
    X(SetPrivateData, EXT)                                                                                   \
    X(UpdateDescriptorSetWithTemplate, KHR)                                                                  \
    X(UpdateDescriptorSets, )                                                                                \
    X(WaitForFences, )                                                                                       \
    X(WriteResourceDescriptors, EXT)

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

#endif
