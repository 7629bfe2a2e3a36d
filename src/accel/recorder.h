/* What the rest of the library asks of a recorder. A function here that fails has logged why. */
#ifndef COPPICE_ACCEL_RECORDER_H
#define COPPICE_ACCEL_RECORDER_H

#include "coppice/coppice.h"

typedef struct AccelCall {
    const char *metakernel; /* "build.bvh" */
    uint32_t argument_count;
    uint64_t arguments[9];
} AccelCall;

/* Runs all the calls in step, sharing barriers. No barrier comes first or last. */
VkResult accel_run(CoppiceRecorder *recorder, uint32_t count, const AccelCall *calls);

/* Memory that lasts until the recorder is reset, aligned to 64. The host only writes it. */
VkResult accel_upload(CoppiceRecorder *recorder, size_t size, void **host, VkDeviceAddress *address);

CoppiceDevice *accel_recorder_device(CoppiceRecorder *recorder);

#endif
