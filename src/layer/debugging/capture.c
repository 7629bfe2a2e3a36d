#include "layer/debugging/capture.h"

#include "coppice/format.h"
#include "layer/core/hook.h"
#include "layer/core/log.h"
#include "layer/objects/accel_struct.h"
#include "os/file_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <utlist.h>

enum {
    /* Keeps a program that builds every frame from flooding the folder. The number is arbitrary. */
    MAX_FILES = 1000,
    /* Of each serialization in a capture's buffer. Not tuned. */
    DATA_ALIGNMENT = 64,
};

/* What counts against the limits. */
typedef struct CaptureUsage {
    uint32_t files;
    VkDeviceSize bytes;
} CaptureUsage;

typedef struct CapturedBuild {
    VkDeviceAddress accel_struct;
    bool is_tlas;
    VkDeviceSize offset, capacity; /* in the capture's buffer */
} CapturedBuild;

/* The builds of one call. Its buffer holds a word that the device sets last of all, and then their data. */
typedef struct Capture {
    struct Capture *prev, *next;
    VkCommandBuffer command_buffer;
    AccelMappedBuffer buffer;
    bool finished;
    CaptureUsage reserved, saved;
    CapturedBuild builds[]; /* as many as reserved.files */
} Capture;

typedef struct Captures {
    OsMutex lock;
    Capture *list; /* in the order of recording */
    CaptureUsage used;
    uint32_t next_number[2]; /* for a BLAS's file, and for a TLAS's */
    bool warned_of_limit, cannot_write;
} Captures;

bool capture_is_on(const Device *device)
{
    return device_has_ray_tracing(device) && *device->instance->settings.capture;
}

VkResult capture_init(Device *device)
{
    device->captures = device_allocate(device, sizeof(Captures));
    if (!device->captures)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->captures->lock = (OsMutex)OS_MUTEX_INIT;
    return VK_SUCCESS;
}

/* Every command buffer has released its captures by now. */
void capture_finish(Device *device)
{
    device_free(device, device->captures);
}

/* Only the device knows how much of the range is in use. Each instance takes a block of it, and adds an
 * address to the serialization. */
static VkDeviceSize max_serialized_size(const BufferRange *range, bool is_tlas)
{
    const VkDeviceSize addresses = is_tlas ? range->size / COPPICE_BLOCK * sizeof(VkDeviceAddress) : 0;
    const VkDeviceSize size = sizeof(CoppiceSerializedHeader) + addresses + range->size;
    return (size + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
}

static bool within_limits(Device *device, CaptureUsage reserved, VkDeviceSize capacity)
{
    Captures *captures = device->captures;
    const uint32_t mebibytes = device->instance->settings.capture_limit;
    if (captures->used.files + reserved.files < MAX_FILES &&
        captures->used.bytes + reserved.bytes + capacity <= (VkDeviceSize)mebibytes << 20)
        return true;
    if (!captures->warned_of_limit)
        instance_log(device->instance, COPPICE_LOG_WARNING,
                     "capture: leaving out what would pass %d files or %u MiB (capture_limit)", MAX_FILES,
                     mebibytes);
    captures->warned_of_limit = true;
    return false;
}

/* NULL if there is nothing to capture, or no memory for it. */
static Capture *reserve(Device *device, VkCommandBuffer command_buffer, uint32_t count,
                        const VkAccelerationStructureBuildGeometryInfoKHR *infos)
{
    Capture *capture =
        device_allocate_object(device, NULL, sizeof *capture + count * sizeof *capture->builds);
    CaptureUsage reserved = {0};
    for (uint32_t i = 0; capture && i < count; i++) {
        const BufferRange *range = &accel_struct_of(infos[i].dstAccelerationStructure)->range;
        const bool is_tlas = infos[i].type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
        const VkDeviceSize capacity = max_serialized_size(range, is_tlas);
        if (infos[i].mode != VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR ||
            !within_limits(device, reserved, capacity))
            continue;
        capture->builds[reserved.files++] =
            (CapturedBuild){range->address, is_tlas, DATA_ALIGNMENT + reserved.bytes, capacity};
        reserved.bytes += capacity;
    }
    if (!reserved.files ||
        device_create_mapped_buffer(device, DATA_ALIGNMENT + reserved.bytes,
                                    VK_MEMORY_PROPERTY_HOST_CACHED_BIT, &capture->buffer)) {
        if (!capture || reserved.files)
            instance_log(device->instance, COPPICE_LOG_WARNING,
                         "capture: out of memory; leaving out a build");
        device_free_object(device, NULL, capture);
        return NULL;
    }
    *(uint32_t *)capture->buffer.host = 0;
    capture->command_buffer = command_buffer;
    capture->reserved = reserved;
    device->captures->used.files += reserved.files;
    device->captures->used.bytes += reserved.bytes;
    DL_APPEND(device->captures->list, capture);
    return capture;
}

static void barrier(const Device *device, VkCommandBuffer command_buffer, VkPipelineStageFlags source_stages,
                    VkAccessFlags source_access, VkPipelineStageFlags destination_stages,
                    VkAccessFlags destination_access)
{
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, source_access,
                                    destination_access};
    device->next.CmdPipelineBarrier(command_buffer, source_stages, destination_stages, 0, 1, &memory, 0, NULL,
                                    0, NULL);
}

VkResult capture_builds(Device *device, VkCommandBuffer command_buffer, CoppiceRecorder *recorder,
                        uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos)
{
    if (!device->captures)
        return VK_SUCCESS;
    os_mutex_lock(&device->captures->lock);
    const Capture *capture =
        device->captures->cannot_write ? NULL : reserve(device, command_buffer, count, infos);
    os_mutex_unlock(&device->captures->lock);
    if (!capture)
        return VK_SUCCESS;

    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT, host = VK_PIPELINE_STAGE_HOST_BIT;
    barrier(device, command_buffer, compute, VK_ACCESS_SHADER_WRITE_BIT, compute, VK_ACCESS_SHADER_READ_BIT);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < capture->reserved.files && result == VK_SUCCESS; i++)
        result = coppice_cmd_serialize(recorder, capture->builds[i].accel_struct,
                                       capture->buffer.address + capture->builds[i].offset);
    barrier(device, command_buffer, compute, VK_ACCESS_SHADER_WRITE_BIT, transfer | host,
            VK_ACCESS_HOST_READ_BIT);
    device->next.CmdFillBuffer(command_buffer, capture->buffer.handle, 0, sizeof(uint32_t), 1);
    barrier(device, command_buffer, transfer, VK_ACCESS_TRANSFER_WRITE_BIT, host, VK_ACCESS_HOST_READ_BIT);
    return result;
}

/* Skips the numbers that are taken, by another device or an earlier run. Returns 0 or an errno value. */
static int write_numbered_file(Device *device, bool is_tlas, const void *data, size_t size, char *path,
                               size_t path_size)
{
    const char *folder = device->instance->settings.capture;
    snprintf(path, path_size, "%s", folder);
    int error = os_folder_create(folder);
    if (error)
        return error;
    do {
        snprintf(path, path_size, "%s/%s-%04u.bvh", folder, is_tlas ? "top" : "bottom",
                 device->captures->next_number[is_tlas]++);
        error = os_file_write(path, OS_WRITE_NEW, data, size);
    } while (error == EEXIST);
    return error;
}

static void save_build(Device *device, Capture *capture, const CapturedBuild *build)
{
    const CoppiceSerializedHeader *data = (const void *)((char *)capture->buffer.host + build->offset);
    const size_t size =
        (size_t)(data->serialized_size < build->capacity ? data->serialized_size : build->capacity);
    char path[OS_PATH_MAX + 32];
    const int error = write_numbered_file(device, build->is_tlas, data, size, path, sizeof path);
    if (error) {
        instance_log(device->instance, COPPICE_LOG_WARNING, "capture: stopping: cannot write %s: %s", path,
                     strerror(error));
        device->captures->cannot_write = true;
        return;
    }
    instance_log(device->instance, COPPICE_LOG_INFO,
                 "capture: %s is the acceleration structure at 0x%" PRIx64, path, build->accel_struct);
    capture->saved.files++;
    capture->saved.bytes += size;
}

void capture_save(Device *device)
{
    if (!device->captures)
        return;
    os_mutex_lock(&device->captures->lock);
    for (Capture *capture = device->captures->list; capture; capture = capture->next) {
        if (capture->finished || !*(const volatile uint32_t *)capture->buffer.host)
            continue;
        atomic_thread_fence(memory_order_acquire);
        capture->finished = true;
        for (uint32_t i = 0; i < capture->reserved.files && !device->captures->cannot_write; i++)
            save_build(device, capture, &capture->builds[i]);
    }
    os_mutex_unlock(&device->captures->lock);
}

void capture_release(Device *device, VkCommandBuffer command_buffer)
{
    if (!device->captures)
        return;
    capture_save(device);
    Captures *captures = device->captures;
    os_mutex_lock(&captures->lock);
    for (Capture *capture = captures->list, *next; capture; capture = next) {
        next = capture->next;
        if (capture->command_buffer != command_buffer)
            continue;
        captures->used.files -= capture->reserved.files - capture->saved.files;
        captures->used.bytes -= capture->reserved.bytes - capture->saved.bytes;
        DL_DELETE(captures->list, capture);
        accel_mapped_buffer_destroy(device->library, &capture->buffer);
        device_free_object(device, NULL, capture);
    }
    os_mutex_unlock(&captures->lock);
}

/* A program may wait for its builds and then exit, with nothing destroyed. */
static VkResult save_after_wait(Device *device, VkResult result)
{
    capture_save(device);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences,
                                                      VkBool32 all, uint64_t timeout)
{
    Device *device = device_of(handle);
    return save_after_wait(device, device->next.WaitForFences(handle, count, fences, all, timeout));
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_queue(VkQueue queue)
{
    Device *device = device_of(queue);
    return save_after_wait(device, device->next.QueueWaitIdle(queue));
}

static VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice handle)
{
    Device *device = device_of(handle);
    return save_after_wait(device, device->next.DeviceWaitIdle(handle));
}

const Hook capture_hooks[] = {
    HOOK(vkWaitForFences, wait_for_fences),
    HOOK(vkQueueWaitIdle, wait_for_queue),
    HOOK(vkDeviceWaitIdle, wait_for_device),
    {0},
};
