/* A recorder with no Vulkan device behind it, which shows what a command would record. */
#ifndef COPPICE_ACCEL_DRY_RUN_H
#define COPPICE_ACCEL_DRY_RUN_H

#include "coppice/coppice.h"
#include "metakernel/run.h"

/* Called for each dispatch, and with NULL for each barrier. */
typedef void AccelObserver(void *user, const GrlDispatch *dispatch);

/* Uploads go to host memory, and their addresses are host pointers. The recorder has a device of its own,
 * which logs to stderr and which coppice_recorder_destroy destroys with it. Its type decides the builder. */
VkResult accel_dry_recorder_create(VkPhysicalDeviceType type, AccelObserver *observer, void *user,
                                   CoppiceRecorder **recorder);

#endif
