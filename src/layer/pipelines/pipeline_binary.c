/* VK_KHR_pipeline_binary. Compute and graphics pipelines have the driver's binaries, of their lowered code. A
 * ray tracing pipeline has one of the layer's. */
#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/device/lowering_hash.h"
#include "layer/objects/private_data_store.h"
#include "layer/objects/ray_pipeline.h"
#include "layer/pipelines/module_identifier.h"
#include "layer/pipelines/pipeline.h"

static const VkRayTracingPipelineCreateInfoKHR *ray_info_of(const VkPipelineCreateInfoKHR *info)
{
    return chain_find(info->pNext, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR);
}

static void set_key(VkPipelineBinaryKeyKHR *key, uint64_t hash)
{
    key->keySize = sizeof hash;
    memcpy(key->key, &hash, sizeof hash);
}

static VKAPI_ATTR VkResult VKAPI_CALL get_key(VkDevice handle, const VkPipelineCreateInfoKHR *app_info,
                                              VkPipelineBinaryKeyKHR *key)
{
    const Device *device = device_of(handle);
    if (!app_info) {
        const VkResult result = device->next.GetPipelineKey(handle, NULL, key);
        if (result == VK_SUCCESS)
            mix_in_lowering_hash(key->key, key->keySize);
        return result;
    }
    const VkRayTracingPipelineCreateInfoKHR *rays = ray_info_of(app_info);
    if (rays) {
        uint64_t hash = hash_append(0, rays->stageCount);
        for (uint32_t i = 0; i < rays->stageCount; i++)
            hash = hash_append(hash, ray_stage_code_hash(device, &rays->pStages[i]));
        set_key(key, hash);
        return VK_SUCCESS;
    }
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkPipelineCreateInfoKHR info = *app_info;
    VkResult result = lower_chained_pipeline(&arena, device, &info);
    if (result == VK_SUCCESS)
        result = device->next.GetPipelineKey(handle, &info, key);
    arena_end(&arena);
    return result;
}

static VkResult create_from_pipeline(const Device *device, const RayPipeline *pipeline,
                                     const VkAllocationCallbacks *allocator,
                                     VkPipelineBinaryHandlesInfoKHR *created)
{
    if (!pipeline->captured)
        return VK_PIPELINE_BINARY_MISSING_KHR;
    if (created->pPipelineBinaries && !created->pipelineBinaryCount)
        return VK_INCOMPLETE;
    created->pipelineBinaryCount = 1;
    return created->pPipelineBinaries ? ray_binary_create(device, ray_binary_data(pipeline->captured),
                                                          allocator, created->pPipelineBinaries)
                                      : VK_SUCCESS;
}

static bool has_ray_data(const Device *device, const VkPipelineBinaryKeysAndDataKHR *saved)
{
    for (uint32_t i = 0; saved && device_has_ray_pipelines(device) && i < saved->binaryCount; i++)
        if (is_ray_binary_data(saved->pPipelineBinaryData[i]))
            return true;
    return false;
}

/* One call may load binaries of both kinds, so each is made on its own. */
static VkResult create_from_data(const Device *device, VkPipelineBinaryCreateInfoKHR info,
                                 const VkAllocationCallbacks *allocator,
                                 VkPipelineBinaryHandlesInfoKHR *created)
{
    const VkPipelineBinaryKeysAndDataKHR *saved = info.pKeysAndDataInfo;
    if (!created->pPipelineBinaries || created->pipelineBinaryCount > saved->binaryCount)
        created->pipelineBinaryCount = saved->binaryCount;
    VkResult overall = VK_SUCCESS;
    for (uint32_t i = 0; created->pPipelineBinaries && i < created->pipelineBinaryCount; i++) {
        const VkPipelineBinaryKeysAndDataKHR one = {1, &saved->pPipelineBinaryKeys[i],
                                                    &saved->pPipelineBinaryData[i]};
        VkPipelineBinaryHandlesInfoKHR place = {created->sType, created->pNext, 1,
                                                &created->pPipelineBinaries[i]};
        info.pKeysAndDataInfo = &one;
        const VkResult result =
            is_ray_binary_data(*one.pPipelineBinaryData)
                ? ray_binary_create(device, *one.pPipelineBinaryData, allocator, place.pPipelineBinaries)
                : device->next.CreatePipelineBinaries(device->handle, &info, allocator, &place);
        overall = overall == VK_SUCCESS ? result : overall;
    }
    return overall == VK_SUCCESS && created->pipelineBinaryCount < saved->binaryCount ? VK_INCOMPLETE
                                                                                      : overall;
}

/* The layer has no cache of its own to look in. */
static VkResult create_from_cache(const Device *device, VkPipelineBinaryCreateInfoKHR info,
                                  const VkAllocationCallbacks *allocator,
                                  VkPipelineBinaryHandlesInfoKHR *created)
{
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkPipelineCreateInfoKHR pipeline = *info.pPipelineCreateInfo;
    info.pPipelineCreateInfo = &pipeline;
    VkResult result = ray_info_of(&pipeline) ? VK_PIPELINE_BINARY_MISSING_KHR
                                             : lower_chained_pipeline(&arena, device, &pipeline);
    if (result == VK_SUCCESS) {
        result = device->next.CreatePipelineBinaries(device->handle, &info, allocator, created);
    } else {
        for (uint32_t i = 0; created->pPipelineBinaries && i < created->pipelineBinaryCount; i++)
            created->pPipelineBinaries[i] = VK_NULL_HANDLE;
        created->pipelineBinaryCount = 0;
    }
    arena_end(&arena);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_binaries(VkDevice handle,
                                                      const VkPipelineBinaryCreateInfoKHR *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkPipelineBinaryHandlesInfoKHR *created)
{
    const Device *device = device_of(handle);
    const RayPipeline *pipeline = ray_pipeline_of(device, info->pipeline);
    if (pipeline)
        return create_from_pipeline(device, pipeline, allocator, created);
    if (has_ray_data(device, info->pKeysAndDataInfo))
        return create_from_data(device, *info, allocator, created);
    if (info->pPipelineCreateInfo)
        return create_from_cache(device, *info, allocator, created);
    return device->next.CreatePipelineBinaries(handle, info, allocator, created);
}

static VKAPI_ATTR void VKAPI_CALL destroy_binary(VkDevice device_handle, VkPipelineBinaryKHR handle,
                                                 const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(device_handle);
    if (!ray_binary_of(device, handle)) {
        device->next.DestroyPipelineBinary(device_handle, handle, allocator);
        return;
    }
    private_data_remove_object(device, (uint64_t)handle);
    device_free_object(device, allocator, handle_table_take(device->ray_binaries, (uint64_t)handle));
}

static VKAPI_ATTR VkResult VKAPI_CALL get_data(VkDevice handle, const VkPipelineBinaryDataInfoKHR *info,
                                               VkPipelineBinaryKeyKHR *key, size_t *size, void *bytes)
{
    const Device *device = device_of(handle);
    RayBinary *binary = ray_binary_of(device, info->pipelineBinary);
    if (!binary)
        return device->next.GetPipelineBinaryData(handle, info, key, size, bytes);
    const VkPipelineBinaryDataKHR data = ray_binary_data(binary);
    const size_t room = bytes ? *size : 0;
    *size = data.dataSize;
    set_key(key, hash_append_bytes(0, data.pData, data.dataSize));
    if (bytes && room < data.dataSize)
        return VK_ERROR_NOT_ENOUGH_SPACE_KHR;
    if (bytes)
        memcpy(bytes, data.pData, data.dataSize);
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL release_data(VkDevice handle,
                                                   const VkReleaseCapturedPipelineDataInfoKHR *info,
                                                   const VkAllocationCallbacks *allocator)
{
    const Device *device = device_of(handle);
    RayPipeline *pipeline = ray_pipeline_of(device, info->pipeline);
    if (!pipeline)
        return device->next.ReleaseCapturedPipelineData(handle, info, allocator);
    device_free(device, pipeline->captured);
    pipeline->captured = NULL;
    return VK_SUCCESS;
}

const Hook pipeline_binary_hooks[] = {
    HOOK(vkGetPipelineKeyKHR, get_key),
    HOOK(vkCreatePipelineBinariesKHR, create_binaries),
    HOOK(vkDestroyPipelineBinaryKHR, destroy_binary),
    HOOK(vkGetPipelineBinaryDataKHR, get_data),
    HOOK(vkReleaseCapturedPipelineDataKHR, release_data),
    {0},
};
