/* The choice of algorithm for the binary BVH. */
#ifndef COPPICE_ACCEL_BUILDER_H
#define COPPICE_ACCEL_BUILDER_H

#include "accel/layout.h"

bool accel_is_cpu(const CoppiceDevice *device);
bool accel_has_serial_memory(const CoppiceDevice *device);

/* BUILDER_HPLOC, BUILDER_LINEAR or BUILDER_IMPLICIT. */
uint32_t accel_choose_builder(const CoppiceDevice *device, const AccelBuildParams *params);

/* Whether a sort is to count digits as it scatters, which trades a dispatch a pass for two atomics a key. */
bool accel_scatter_counts(const CoppiceDevice *device, uint32_t partitions);

#endif
