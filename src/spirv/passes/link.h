/* Copies a part of one module into another, under new ids: what is asked for, and all that it refers to. A
 * type, constant or resource that an earlier link brought, with the same decorations, is not copied again. */
#ifndef COPPICE_SPIRV_LINK_H
#define COPPICE_SPIRV_LINK_H

#include "spirv/ir/annotations.h"

/* Its own memory is the source's, and it reports what it cannot copy there. */
typedef struct Linker {
    Module *target;
    const Module *source;
    DecorationIndex decorations;
    IdMap new_ids, states; /* by the source's id */
    WordList variables;    /* the global ones that link_copy has added to the target */
    WordList scratch;
} Linker;

Linker link_open(Module *target, const Module *source);

/* Has every use of the source's `id` refer to something of the target's. */
void link_bind(Linker *linker, uint32_t id, uint32_t target_id);

/* Asks for a function or a variable, and returns the id that it will have in the target. */
uint32_t link_want(Linker *linker, uint32_t id);
/* Asks for all that an instruction refers to. */
void link_want_operands(Linker *linker, const Instruction *instruction);

/* Copies what was asked for with its names and decorations, and the source's capabilities and extensions. */
void link_copy(Linker *linker);

/* After that: copies an instruction that defines nothing, such as an entry point, to the end of its section.
 */
void link_copy_statement(Linker *linker, const Instruction *instruction);

#endif
