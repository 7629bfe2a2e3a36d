/* Reads a kernel's interface from its SPIR-V. This runs only when the project is built. */
#ifndef COPPICE_METAKERNEL_REFLECT_H
#define COPPICE_METAKERNEL_REFLECT_H

#include "metakernel/kernel.h"

/* Fills in a kernel that has only `spirv` and `index` set. The SPIR-V must keep its debug names. */
bool grl_reflect(GrlContext *context, GrlKernel *kernel);

#endif
