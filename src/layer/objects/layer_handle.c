#include "layer/objects/layer_handle.h"

#include "layer/objects/query_pool.h"
#include "layer/objects/ray_pipeline.h"

bool is_layer_handle(Device *device, VkObjectType type, uint64_t object)
{
    switch ((uint32_t)type) {
    case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR:
        return device_has_ray_tracing(device);
    case VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_NV:
        return device_has_nv_ray_tracing(device);
    case VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR:
        return device_emulates_deferred_operations(device);
    case VK_OBJECT_TYPE_QUERY_POOL:
        return device_has_ray_tracing(device) && query_pool_of(device, (VkQueryPool)object);
    case VK_OBJECT_TYPE_PIPELINE:
        return is_ray_library(device, (VkPipeline)object);
    case VK_OBJECT_TYPE_PIPELINE_BINARY_KHR:
        return ray_binary_of(device, (VkPipelineBinaryKHR)object);
    default:
        return false;
    }
}
