/* Stamps, by which a ray knows that an opened instance's BLAS no longer holds the tree that was opened. */
#ifndef COPPICE_ACCEL_STAMP_H
#define COPPICE_ACCEL_STAMP_H

#include "coppice/coppice.h"

/* Uploads `count` counters of 32 bits, for take_stamp in shaders/lib/stamp.glsl. */
VkResult accel_upload_stamps(CoppiceRecorder *recorder, uint32_t count, VkDeviceAddress *counters);

#endif
