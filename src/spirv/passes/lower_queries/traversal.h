/* The traversal, shaders/trace/library.comp, as a module calls it. Only the part that is called is linked in.
 */
#ifndef COPPICE_SPIRV_TRAVERSAL_H
#define COPPICE_SPIRV_TRAVERSAL_H

#include "spirv/ir/build.h"
#include "spirv/passes/link.h"
#include "spirv/passes/lower_queries/shared_stack.h"

typedef struct Traversal {
    SpirvWords code;
    Uint slot_count;
    SharedStack shared_stack;
    Module *module;  /* read at the first call of it */
    Linker linker;   /* its target is the caller */
    IdMap functions; /* their ids, by key */
} Traversal;

/* It has state for `slot_count` queries. */
Traversal traversal_open(Module *caller, SpirvTraceLibrary library, Uint slot_count);

/* The id by which the caller calls `name`. Each name has a `key` of its own, such as its opcode. */
uint32_t traversal_function(Traversal *traversal, uint32_t key, const char *name);

/* Links in the functions that were asked for, if any. */
void traversal_link(Traversal *traversal);

#endif
