/* The traversal, shaders/trace/library.comp, as a module calls it. Only the part that is called is linked in.
 */
#ifndef COPPICE_SPIRV_TRAVERSAL_H
#define COPPICE_SPIRV_TRAVERSAL_H

#include "spirv/ir/build.h"
#include "spirv/passes/link.h"

typedef struct Traversal {
    SpirvWords code;
    Module *module;  /* read at the first call of it */
    Linker linker;   /* its target is the caller */
    IdMap functions; /* the id that each ray query opcode calls */
} Traversal;

/* The id by which the caller calls `name`, the function for `opcode`. */
uint32_t traversal_function(Traversal *traversal, uint32_t opcode, const char *name);

/* Links in the functions that were asked for, if any, with state for `slot_count` queries. */
void traversal_link(Traversal *traversal, Uint slot_count);

#endif
