/* The choice of algorithm for the binary BVH. */
#ifndef COPPICE_ACCEL_BUILDER_H
#define COPPICE_ACCEL_BUILDER_H

#include "accel/layout.h"

/* BUILDER_HPLOC, BUILDER_LINEAR or BUILDER_IMPLICIT. */
uint32_t accel_choose_builder(const CoppiceDevice *device, const AccelBuildParams *params);

#endif
