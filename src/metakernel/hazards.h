/* The search for a missing wait_idle. This runs only when the project is built. */
#ifndef COPPICE_METAKERNEL_HAZARDS_H
#define COPPICE_METAKERNEL_HAZARDS_H

#include "metakernel/program.h"

/* As grl_load, and then checks every metakernel. The library's kernels must have their `accesses`. */
const GrlProgram *grl_check(GrlContext *context, const GrlLibrary *library);

#endif
