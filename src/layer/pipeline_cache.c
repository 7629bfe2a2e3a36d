#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for mkostemp */
#include "layer/pipeline_cache.h"

#include "layer/device.h"
#include "layer/hash.h"
#include "layer/tables.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_SUFFIX ".XXXXXX"

enum {
    /* Some fifty times what the kernels take. */
    MAX_FILE_SIZE = 128 << 20
};

/* It precedes the driver's data. Drivers trust that, so they see it only if all this is as we would write it.
 */
typedef struct CacheHeader {
    uint64_t kernels;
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

/* One file for each model of device, driver and word size, so that an upgrade replaces what it makes stale.
 */
static bool find_path(const Device *device, char path[PATH_MAX])
{
    const char *named = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    const bool has_named = named && *named == '/';
    if (!has_named && !(home && *home == '/'))
        return false;
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    device->instance->next.GetPhysicalDeviceProperties2(device->physical->handle, &all);
    const int length = snprintf(path, PATH_MAX, "%s%s/coppice/%04x-%04x-%d-%zu.cache",
                                has_named ? named : home, has_named ? "" : "/.cache", all.properties.vendorID,
                                all.properties.deviceID, driver.driverID, CHAR_BIT * sizeof(void *));
    return length > 0 && (size_t)length + sizeof TEMPORARY_SUFFIX <= PATH_MAX;
}

/* The whole file, for the caller to free; or NULL if it is missing, stale or damaged. */
static CacheHeader *read_file(const Device *device, const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat status;
    const bool plausible = fstat(file, &status) == 0 && status.st_size > (off_t)sizeof(CacheHeader) &&
                           status.st_size <= MAX_FILE_SIZE;
    const size_t size = plausible ? (size_t)status.st_size : 0;
    CacheHeader *found = plausible ? malloc(size) : NULL;
    const bool whole = found && read(file, found, size) == (ssize_t)size;
    close(file);
    if (whole) {
        const CacheHeader expected = header_for(device, found + 1, size - sizeof *found);
        if (memcmp(found, &expected, sizeof expected) == 0)
            return found;
    }
    free(found);
    return NULL;
}

void pipeline_cache_load(Device *device)
{
    PipelineCache *cache = &device->pipeline_cache;
    if (!device->instance->settings.pipeline_cache || !find_path(device, cache->path))
        return;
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
    instance_log(device->instance, COPPICE_LOG_INFO, "pipeline cache: %zu bytes from %s", cache->saved_size,
                 cache->path);
    free(file);
}

/* Other programs see the old file or the new one, and never a part. */
static bool replace_file(const char *path, const void *bytes, size_t size)
{
    /* Writing past this limit would kill the program. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size > limit.rlim_cur)
        return false;
    char temporary[PATH_MAX + sizeof TEMPORARY_SUFFIX];
    snprintf(temporary, sizeof temporary, "%s" TEMPORARY_SUFFIX, path);
    for (char *slash = strchr(temporary + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(temporary, 0700); /* If it is not there afterwards, making the file fails. */
        *slash = '/';
    }
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return false;
    const bool written = write(file, bytes, size) == (ssize_t)size;
    if (close(file) == 0 && written && rename(temporary, path) == 0)
        return true;
    unlink(temporary);
    return false;
}

void pipeline_cache_save(Device *device)
{
    PipelineCache *cache = &device->pipeline_cache;
    size_t size = 0;
    if (!cache->handle ||
        device->next.GetPipelineCacheData(device->handle, cache->handle, &size, NULL) != VK_SUCCESS ||
        size <= cache->saved_size || size > MAX_FILE_SIZE - sizeof(CacheHeader))
        return;
    CacheHeader *file = calloc(1, sizeof *file + size);
    if (file &&
        device->next.GetPipelineCacheData(device->handle, cache->handle, &size, file + 1) == VK_SUCCESS) {
        *file = header_for(device, file + 1, size);
        if (replace_file(cache->path, file, sizeof *file + size))
            cache->saved_size = size;
    }
    free(file);
}

void pipeline_cache_destroy(Device *device)
{
    if (device->pipeline_cache.handle)
        device->next.DestroyPipelineCache(device->handle, device->pipeline_cache.handle,
                                          host_callbacks(&device->allocator));
}
