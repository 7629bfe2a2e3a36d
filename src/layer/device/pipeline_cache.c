#include "layer/device/pipeline_cache.h"

#include "layer/core/hash.h"
#include "layer/core/log.h"
#include "layer/device/shader_hashes.h"
#include "os/environment.h"
#include "os/file_writer.h"

#include <limits.h>
#include <stdlib.h>

enum {
    /* Some fifty times what the kernels take. */
    MAX_FILE_SIZE = 128 << 20
};

typedef struct PipelineCache {
    OsMutex lock; /* held while it loads */
    bool needs_loading;
    VkPipelineCache handle; /* null if there is none */
    size_t saved_size;      /* of the driver's data in the file */
    char folder[OS_PATH_MAX], path[OS_PATH_MAX];
} PipelineCache;

/* It precedes the driver's data. Drivers trust that data, so they get it only if every field here matches. */
typedef struct CacheHeader {
    uint64_t kernels_hash;
    uint64_t driver_version;
    uint8_t cache_uuid[VK_UUID_SIZE];
    uint64_t size;
    uint64_t checksum;
} CacheHeader;

static CacheHeader header_for(const Device *device, const void *data, size_t size)
{
    const VkPhysicalDeviceProperties *properties = &device->physical->properties;
    CacheHeader header = {kernels_hash, properties->driverVersion, {0}, size, hash_bytes(data, size)};
    memcpy(header.cache_uuid, properties->pipelineCacheUUID, VK_UUID_SIZE);
    return header;
}

/* One file for each model of device, driver and pointer size, so that an upgrade replaces what it makes
 * stale. */
static bool find_path(const Device *device, PipelineCache *cache)
{
    char user_folder[OS_PATH_MAX];
    if (!os_user_cache_folder(user_folder))
        return false;
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    device->instance->next.GetPhysicalDeviceProperties2(device->physical->handle, &all);
    return snprintf(cache->folder, OS_PATH_MAX, "%s/coppice", user_folder) < OS_PATH_MAX &&
           snprintf(cache->path, OS_PATH_MAX, "%s/%04x-%04x-%d-%zu.cache", cache->folder,
                    all.properties.vendorID, all.properties.deviceID, driver.driverID,
                    CHAR_BIT * sizeof(void *)) < OS_PATH_MAX;
}

/* The whole file, for the caller to free; or NULL if it is missing, stale or damaged. */
static CacheHeader *read_file(const Device *device, const char *path)
{
    void *bytes;
    size_t size;
    if (os_file_read(path, MAX_FILE_SIZE, &bytes, &size) != 0)
        return NULL;
    CacheHeader *found = bytes;
    if (size > sizeof *found) {
        const CacheHeader expected = header_for(device, found + 1, size - sizeof *found);
        if (memcmp(found, &expected, sizeof expected) == 0)
            return found;
    }
    free(found);
    return NULL;
}

static void load(const Device *device, PipelineCache *cache)
{
    CacheHeader *file = read_file(device, cache->path);
    const VkPipelineCacheCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
        .initialDataSize = file ? (size_t)file->size : 0,
        .pInitialData = file ? file + 1 : NULL,
    };
    VkPipelineCache handle;
    if (device->next.CreatePipelineCache(device->handle, &info, host_callbacks(&device->allocator),
                                         &handle) == VK_SUCCESS) {
        cache->handle = handle;
        cache->saved_size = info.initialDataSize;
    }
    free(file);
}

static const PipelineCache *loaded_cache(const Device *device)
{
    PipelineCache *cache = device->pipeline_cache;
    os_mutex_lock(&cache->lock);
    if (cache->needs_loading)
        load(device, cache);
    cache->needs_loading = false;
    os_mutex_unlock(&cache->lock);
    return cache;
}

VkResult pipeline_cache_init(Device *device)
{
    PipelineCache *cache = device->pipeline_cache = device_allocate(device, sizeof *cache);
    if (!cache)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    cache->lock = (OsMutex)OS_MUTEX_INIT;
    cache->needs_loading = device->instance->settings.pipeline_cache && find_path(device, cache);
    if (cache->needs_loading)
        instance_log(device->instance, COPPICE_LOG_INFO, "pipeline cache: %s", cache->path);
    return VK_SUCCESS;
}

void pipeline_cache_finish(Device *device)
{
    PipelineCache *cache = device->pipeline_cache;
    if (cache && cache->handle)
        device->next.DestroyPipelineCache(device->handle, cache->handle, host_callbacks(&device->allocator));
    device_free(device, cache);
}

VkPipelineCache pipeline_cache_handle(const Device *device)
{
    return loaded_cache(device)->handle;
}

bool pipeline_cache_has_data(const Device *device)
{
    return loaded_cache(device)->saved_size != 0;
}

void pipeline_cache_save(Device *device)
{
    PipelineCache *cache = device->pipeline_cache;
    size_t size = 0;
    if (!cache->handle ||
        device->next.GetPipelineCacheData(device->handle, cache->handle, &size, NULL) != VK_SUCCESS ||
        size <= cache->saved_size || size > MAX_FILE_SIZE - sizeof(CacheHeader))
        return;
    CacheHeader *file = calloc(1, sizeof *file + size);
    if (file &&
        device->next.GetPipelineCacheData(device->handle, cache->handle, &size, file + 1) == VK_SUCCESS) {
        *file = header_for(device, file + 1, size);
        if (os_folder_create_private(cache->folder) == 0 &&
            os_file_write(cache->path, OS_WRITE_REPLACE_PRIVATE, file, sizeof *file + size) == 0)
            cache->saved_size = size;
    }
    free(file);
}
