/* Decides whether a module's ray query can keep its stack in shared memory. */
#ifndef COPPICE_SPIRV_SHARED_STACK_H
#define COPPICE_SPIRV_SHARED_STACK_H

#include "spirv/ir/module.h"

typedef struct SharedStack {
    uint32_t invocations; /* of a workgroup; 0 if the stack stays private */
    uint32_t local_index; /* the module's own variable for LocalInvocationIndex, if it has one */
} SharedStack;

/* It can in a lone compute shader that has no shared memory of its own, and whose workgroup has a known size
 * that needs at most `max_bytes`. */
SharedStack plan_shared_stack(const Module *module, uint32_t max_bytes);

#endif
