/* The setting "capture": each build is followed by a serialization into mapped memory, which is saved to a
 * file once the device has got that far. Without the setting, these functions do nothing. */
#ifndef COPPICE_LAYER_CAPTURE_H
#define COPPICE_LAYER_CAPTURE_H

#include <pthread.h>
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

struct CommandBuffer;
struct Device;

/* What counts against the limits. */
typedef struct CaptureTally {
    uint32_t files;
    VkDeviceSize bytes;
} CaptureTally;

/* Those of one device. */
typedef struct Captures {
    pthread_mutex_t lock;
    struct Capture *list; /* in the order of recording */
    CaptureTally used;
    uint32_t next_number[2]; /* for a bottom level's file, and for a top level's */
    bool told_of_limit, cannot_write;
} Captures;

bool capture_is_on(const struct Device *device);

/* Follows the library's recording of these builds. What cannot be captured is left out, with a warning. */
VkResult capture_builds(struct CommandBuffer *commands, uint32_t count,
                        const VkAccelerationStructureBuildGeometryInfoKHR *infos);

/* Saves what the device has finished. It precedes each submission, which may write the same memory again. */
void capture_save(struct Device *device);

/* Saves too, and then frees what belongs to a recording that is no more. */
void capture_release(const struct CommandBuffer *commands);

#endif
