/* The passes. Each changes a module in place, and reports a failure to the module's context. */
#ifndef COPPICE_SPIRV_PASSES_H
#define COPPICE_SPIRV_PASSES_H

#include "spirv/ir/module.h"

/* Gives the specialization constants their values for good. `info` may be NULL. */
void specialize(Module *module, const VkSpecializationInfo *info);

/* Rewrites a module of the GLSL450 memory model so that it can be linked with one of Vulkan's. */
void upgrade_memory_model(Module *module);
/* Whether that would change anything. */
bool needs_memory_model_upgrade(const Module *module);

/* Moves what FPFastMathDefault says onto the instructions, so that it holds under another entry point. */
void spell_out_fast_math(Module *module);

/* Gives Private and Function variables types that have no explicit layout. */
void strip_local_layouts(Module *module);

/* Gives the calls of SPV_NV_ray_tracing their KHR forms. This precedes extraction, which would drop a payload
 * that is only passed on. */
void resolve_payload_locations(Module *module);

/* Rewrites what SPIR-V 1.4 no longer allows. */
void fit_version_1_4(Module *module);

/* Rewrites what SPIR-V 1.6 no longer allows. It leaves unused types and repeated ones, which linking drops.
 */
void fit_version_1_6(Module *module);

/* Gives buffer references an OpTypeForwardPointer where spirv-val needs one. */
void declare_pointers_forward(Module *module);

/* Marks the resource variables that share a binding as Aliased, if one of them can be written. */
void mark_aliased_resources(Module *module);

/* An acceleration structure becomes its address, and its descriptor a storage buffer that holds the address.
 * The instructions that trace it stay, but take the address as a uvec2. Returns the variables that became
 * such buffers. */
IdMap lower_descriptors(Module *module);

/* Removes the capabilities, extensions and execution modes of ray tracing. */
void strip_ray_features(Module *module);
/* Whether that would remove an instruction with these operands. */
bool declares_ray_feature(uint32_t opcode, SpirvWords operands);

#endif
