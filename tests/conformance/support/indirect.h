/* Builds whose counts the device reads. */
#ifndef CONFORMANCE_INDIRECT_H
#define CONFORMANCE_INDIRECT_H

#include "accel_struct.h"

/* The builds' `counts` are the maxima. Their ranges reach the device by a transfer in the same command
 * buffer. */
void run_indirect(uint32_t count, const Build *builds);

/* Planned for the whole of each geometry, but with ranges of only `count` primitives. */
Build with_primitive_count(AccelStruct *accel_struct, Build planned, uint32_t count);

#endif
