/* A recorder with no Vulkan device behind it, which shows what a command would record. Only the
 * command and the tests link it. The usual functions destroy what it creates. */
#ifndef COPPICE_ACCEL_DRY_RUN_H
#define COPPICE_ACCEL_DRY_RUN_H

#include "coppice/coppice.h"
#include "metakernel/run.h"

/* Called for each dispatch, and with NULL for each barrier. */
typedef void AccelObserver(void *user, const GrlDispatch *dispatch);

/* A device without Vulkan objects, which logs to stderr. Its type decides the builder. */
VkResult accel_dry_device_create(VkPhysicalDeviceType type, CoppiceDevice **device);

/* For such a device. Uploads go to host memory, and their addresses are host pointers. */
VkResult accel_dry_recorder_create(CoppiceDevice *device, AccelObserver *observer, void *user,
                                   CoppiceRecorder **recorder);

#endif
