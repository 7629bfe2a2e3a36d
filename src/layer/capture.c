#include "layer/capture.h"

#include "coppice/format.h"
#include "layer/acceleration_structure.h"
#include "layer/command_buffer.h"
#include "layer/mapped_buffer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <utlist.h>

enum {
    MAX_FILES = 1000,
    DATA_ALIGNMENT = 64,
};

typedef struct Captured {
    VkDeviceAddress structure;
    bool is_top;
    VkDeviceSize offset, room;
} Captured;

/* The builds of one call. Its buffer holds a word that the device sets last of all, and then their data. */
typedef struct Capture {
    struct Capture *prev, *next;
    const CommandBuffer *owner;
    MappedBuffer buffer;
    bool finished;
    CaptureTally reserved, saved;
    Captured structures[]; /* as many as reserved.files */
} Capture;

bool capture_is_on(const Device *device)
{
    return *device->instance->settings.capture;
}

/* Only the device knows how much of a structure is in use. Each instance has a block, and adds an address. */
static VkDeviceSize room_for(const Structure *structure, bool is_top)
{
    const VkDeviceSize addresses = is_top ? structure->size / COPPICE_BLOCK * sizeof(VkDeviceAddress) : 0;
    const VkDeviceSize size = sizeof(CoppiceSerializedHeader) + addresses + structure->size;
    return (size + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
}

static bool fits(Device *device, CaptureTally reserved, VkDeviceSize room)
{
    Captures *captures = &device->captures;
    const uint32_t mebibytes = device->instance->settings.capture_limit;
    if (captures->used.files + reserved.files < MAX_FILES &&
        captures->used.bytes + reserved.bytes + room <= (VkDeviceSize)mebibytes << 20)
        return true;
    if (!captures->told_of_limit)
        instance_log(device->instance, COPPICE_LOG_WARNING,
                     "capture: leaving out what would pass %d structures or %u MiB (capture_limit)",
                     MAX_FILES, mebibytes);
    captures->told_of_limit = true;
    return false;
}

/* NULL if there is nothing to capture, or no memory for it. */
static Capture *reserve(const CommandBuffer *commands, uint32_t count,
                        const VkAccelerationStructureBuildGeometryInfoKHR *infos)
{
    Device *device = commands->device;
    Capture *capture = device_new_object(device, NULL, sizeof *capture + count * sizeof *capture->structures);
    CaptureTally reserved = {0};
    for (uint32_t i = 0; capture && i < count; i++) {
        const Structure *structure = structure_of(infos[i].dstAccelerationStructure);
        const bool is_top = infos[i].type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR;
        const VkDeviceSize room = room_for(structure, is_top);
        if (infos[i].mode != VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR || !fits(device, reserved, room))
            continue;
        capture->structures[reserved.files++] =
            (Captured){structure->address, is_top, DATA_ALIGNMENT + reserved.bytes, room};
        reserved.bytes += room;
    }
    if (!reserved.files || mapped_buffer_create(device, DATA_ALIGNMENT + reserved.bytes,
                                                VK_MEMORY_PROPERTY_HOST_CACHED_BIT, &capture->buffer)) {
        if (!capture || reserved.files)
            instance_log(device->instance, COPPICE_LOG_WARNING,
                         "capture: out of memory; leaving out a build");
        device_free_object(device, NULL, capture);
        return NULL;
    }
    *(uint32_t *)capture->buffer.host = 0;
    capture->owner = commands;
    capture->reserved = reserved;
    device->captures.used.files += reserved.files;
    device->captures.used.bytes += reserved.bytes;
    DL_APPEND(device->captures.list, capture);
    return capture;
}

static void barrier(const CommandBuffer *commands, VkPipelineStageFlags from, VkAccessFlags written,
                    VkPipelineStageFlags to, VkAccessFlags read)
{
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, written, read};
    commands->device->next.CmdPipelineBarrier(commands->handle, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

VkResult capture_builds(CommandBuffer *commands, uint32_t count,
                        const VkAccelerationStructureBuildGeometryInfoKHR *infos)
{
    Device *device = commands->device;
    if (!capture_is_on(device))
        return VK_SUCCESS;
    pthread_mutex_lock(&device->captures.lock);
    const Capture *capture = device->captures.cannot_write ? NULL : reserve(commands, count, infos);
    pthread_mutex_unlock(&device->captures.lock);
    if (!capture)
        return VK_SUCCESS;

    const VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT, host = VK_PIPELINE_STAGE_HOST_BIT;
    barrier(commands, compute, VK_ACCESS_SHADER_WRITE_BIT, compute, VK_ACCESS_SHADER_READ_BIT);
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < capture->reserved.files && result == VK_SUCCESS; i++)
        result = coppice_cmd_serialize(commands->recorder, capture->structures[i].structure,
                                       capture->buffer.address + capture->structures[i].offset);
    barrier(commands, compute, VK_ACCESS_SHADER_WRITE_BIT, transfer | host, VK_ACCESS_HOST_READ_BIT);
    device->next.CmdFillBuffer(commands->handle, capture->buffer.handle, 0, sizeof(uint32_t), 1);
    barrier(commands, transfer, VK_ACCESS_TRANSFER_WRITE_BIT, host, VK_ACCESS_HOST_READ_BIT);
    return result;
}

/* Passes over the numbers that are taken, by another device or an earlier run. */
static FILE *create_file(Device *device, bool is_top, char *path, size_t size)
{
    const char *folder = device->instance->settings.capture;
    const bool has_folder = mkdir(folder, 0777) == 0 || errno == EEXIST;
    snprintf(path, size, "%s", folder);
    FILE *file = NULL;
    for (bool taken = has_folder; taken; taken = !file && errno == EEXIST) {
        snprintf(path, size, "%s/%s-%04u.bvh", folder, is_top ? "top" : "bottom",
                 device->captures.next_number[is_top]++);
        file = fopen(path, "wbxe");
    }
    return file;
}

static void save_structure(Device *device, Capture *capture, const Captured *captured)
{
    const CoppiceSerializedHeader *data = (const void *)((char *)capture->buffer.host + captured->offset);
    const size_t size = data->serialized_size < captured->room ? data->serialized_size : captured->room;
    char path[PATH_MAX + 32];
    FILE *file = create_file(device, captured->is_top, path, sizeof path);
    const bool written = file && fwrite(data, 1, size, file) == size;
    if (file && fclose(file) == 0 && written) {
        instance_log(device->instance, COPPICE_LOG_INFO, "capture: %s is the structure at 0x%" PRIx64, path,
                     captured->structure);
        capture->saved.files++;
        capture->saved.bytes += size;
        return;
    }
    instance_log(device->instance, COPPICE_LOG_WARNING, "capture: stopping: cannot write %s: %s", path,
                 strerror(errno));
    if (file)
        remove(path);
    device->captures.cannot_write = true;
}

void capture_save(Device *device)
{
    if (!capture_is_on(device))
        return;
    pthread_mutex_lock(&device->captures.lock);
    for (Capture *capture = device->captures.list; capture; capture = capture->next) {
        if (capture->finished || !*(const volatile uint32_t *)capture->buffer.host)
            continue;
        atomic_thread_fence(memory_order_acquire);
        capture->finished = true;
        for (uint32_t i = 0; i < capture->reserved.files && !device->captures.cannot_write; i++)
            save_structure(device, capture, &capture->structures[i]);
    }
    pthread_mutex_unlock(&device->captures.lock);
}

void capture_release(const CommandBuffer *commands)
{
    Device *device = commands->device;
    if (!capture_is_on(device))
        return;
    capture_save(device);
    Captures *captures = &device->captures;
    pthread_mutex_lock(&captures->lock);
    for (Capture *capture = captures->list, *next; capture; capture = next) {
        next = capture->next;
        if (capture->owner != commands)
            continue;
        captures->used.files -= capture->reserved.files - capture->saved.files;
        captures->used.bytes -= capture->reserved.bytes - capture->saved.bytes;
        DL_DELETE(captures->list, capture);
        mapped_buffer_destroy(device, &capture->buffer);
        device_free_object(device, NULL, capture);
    }
    pthread_mutex_unlock(&captures->lock);
}

/* A program may wait for its builds and then exit, with nothing destroyed. */
static VkResult after_waiting(Device *device, VkResult result)
{
    capture_save(device);
    return result;
}

static VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
                                uint64_t timeout)
{
    Device *device = device_of(handle);
    return after_waiting(device, device->next.WaitForFences(handle, count, fences, all, timeout));
}

static VkResult wait_for_queue(VkQueue queue)
{
    Device *device = device_of(queue);
    return after_waiting(device, device->next.QueueWaitIdle(queue));
}

static VkResult wait_for_device(VkDevice handle)
{
    Device *device = device_of(handle);
    return after_waiting(device, device->next.DeviceWaitIdle(handle));
}

const Hook capture_hooks[] = {
    HOOK(vkWaitForFences, wait_for_fences),
    HOOK(vkQueueWaitIdle, wait_for_queue),
    HOOK(vkDeviceWaitIdle, wait_for_device),
    {0},
};
