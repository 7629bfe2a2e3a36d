/* What the rest of the library asks of a device. */
#ifndef COPPICE_ACCEL_DEVICE_H
#define COPPICE_ACCEL_DEVICE_H

#include "coppice/coppice.h"
#include "os/compiler.h"

OS_PRINTF(3, 4) void accel_log(const CoppiceDevice *device, CoppiceLogLevel level, const char *format, ...);

/* Zeroed memory from the application's allocator. A failure is logged. */
void *accel_allocate(const CoppiceDevice *device, size_t size);
void accel_free(const CoppiceDevice *device, void *memory);

const uint8_t *accel_driver_uuid(const CoppiceDevice *device);

/* For a pipeline cache that is made later than the device. Each compilation asks for it, on its own thread.
 */
typedef struct AccelCacheSource {
    VkPipelineCache (*get)(const void *user);
    const void *user;
} AccelCacheSource;

/* Before any kernel is compiled. It takes the place of the info's cache. */
void accel_set_cache_source(CoppiceDevice *device, AccelCacheSource source);

#endif
