/* A stamp identifies one build of a BLAS. By it a ray knows that a BLAS was rebuilt after a TLAS opened it.
 */
#ifndef COPPICE_ACCEL_STAMP_H
#define COPPICE_ACCEL_STAMP_H

#include "coppice/coppice.h"

/* Uploads `count` counters of 32 bits, for take_stamp in shaders/lib/stamp.glsl. */
VkResult accel_upload_stamps(CoppiceRecorder *recorder, uint32_t count, VkDeviceAddress *counters);

#endif
