/* The passes. Each changes a module in place, and reports a failure to the module's context. */
#ifndef COPPICE_SPIRV_PASSES_H
#define COPPICE_SPIRV_PASSES_H

#include "spirv/ir/module.h"

/* An acceleration structure becomes its address, and its descriptor a storage buffer that holds the address.
 * OpRayQueryInitializeKHR stays, but takes the address as a uvec2. */
void lower_descriptors(Module *module);

/* Ray queries become calls of `traversal`, the compiled shaders/trace/library.comp. It follows
 * lower_descriptors. */
void lower_queries(Module *module, SpirvWords traversal);

/* Removes the capabilities, extensions and execution modes of ray tracing. */
void strip_ray_features(Module *module);
/* Whether that would remove an instruction with these operands. */
bool declares_ray_feature(uint32_t opcode, SpirvWords operands);

#endif
