/* What rays cost, by shaders/steps.comp. */
#ifndef CONFORMANCE_STEPS_H
#define CONFORMANCE_STEPS_H

#include "trace.h"

/* The nodes and leaves that all the rays are tested against. `count` is a multiple of 64. */
uint32_t traversal_steps(const AccelStruct *tlas, uint32_t count, const Ray *rays);

#endif
