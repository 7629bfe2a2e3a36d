/* Makes a new module of some entry points and of what they reach, without debug information. */
#ifndef COPPICE_SPIRV_EXTRACT_H
#define COPPICE_SPIRV_EXTRACT_H

#include "spirv/passes/link.h"

/* Once for any number of extractions. It removes the module's debug information. */
LinkSource prepare_extraction(Module *module);

/* These return NULL after a failure. */
Module *extract_all_entry_points(const LinkSource *source);
Module *extract_entry_point(Context *context, const LinkSource *source, const Instruction *entry);

#endif
