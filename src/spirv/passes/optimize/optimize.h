/* Drivers take long over what glslang emits: small functions, and a variable for every value. This gives them
 * one function in SSA form instead. It changes no floating-point arithmetic. */
#ifndef COPPICE_SPIRV_OPTIMIZE_H
#define COPPICE_SPIRV_OPTIMIZE_H

#include "spirv/ir/module.h"

/* Afterwards the module can only be written. It refuses one that has debug information, unknown instructions
 * or unstructured control flow, or if the ids run out, and leaves that unusable. */
void optimize_module(Module *module);

/* The part of that which can be done before other code is linked in. That code may use the exported functions
 * and variables, add to those functions, and set the specialization constants. The module is older than
 * SPIR-V 1.4. */
void optimize_library(Module *module, WordList exports);

/* For a module with one ray stage, before it is lowered. If it meets what it does not understand it returns
 * false, which is no failure, but leaves the module unusable. */
bool inline_suspending_functions(Module *module);

#endif
