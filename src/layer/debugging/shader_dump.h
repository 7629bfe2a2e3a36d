/* The setting "shader_dump". */
#ifndef COPPICE_LAYER_DEBUGGING_SHADER_DUMP_H
#define COPPICE_LAYER_DEBUGGING_SHADER_DUMP_H

#include "layer/core/instance.h"
#include "spirv/lower.h"

/* Names a shader in messages and in the dump. */
uint64_t shader_hash(SpirvWords code);

/* Saves `code` under the hash of `original` plus `suffix`. Does nothing without the setting. */
void shader_dump(Instance *instance, SpirvWords original, const char *suffix, SpirvWords code);

#endif
