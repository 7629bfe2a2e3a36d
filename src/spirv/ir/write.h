/* The writer: from a module to words. */
#ifndef COPPICE_SPIRV_WRITE_H
#define COPPICE_SPIRV_WRITE_H

#include "spirv/ir/module.h"

/* Fills the result of the module's context, unless that has failed. */
void module_write(const Module *module);

#endif
