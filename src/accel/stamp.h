/* A stamp identifies one build of a BLAS. By it a ray knows that a BLAS was rebuilt after a TLAS opened it.
 */
#ifndef COPPICE_ACCEL_STAMP_H
#define COPPICE_ACCEL_STAMP_H

#include "coppice/coppice.h"

/* Twice 2^31 over the golden ratio, whose multiples lie as far apart as any can (Knuth's Fibonacci hashing).
 * From an odd start it goes through all odd numbers, so a stamp is never zero. */
#define ACCEL_STAMP_STEP 0x9e3779bau

/* Returns the first of `count` stamps, which are ACCEL_STAMP_STEP apart. Each is to start a counter in upload
 * memory, for take_stamp in shaders/lib/stamp.glsl. */
uint32_t accel_take_stamps(CoppiceDevice *device, uint32_t count);

#endif
