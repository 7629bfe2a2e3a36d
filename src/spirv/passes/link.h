/* Copies a part of one module into another, under new ids: what is asked for, and all that it refers to. */
#ifndef COPPICE_SPIRV_LINK_H
#define COPPICE_SPIRV_LINK_H

#include "spirv/ir/module.h"

typedef struct Linker {
    Module *target;
    const Module *source;
    IdMap new_ids, states; /* by the source's id */
    WordList variables;    /* the global ones that link_copy has added to the target */
} Linker;

/* Has every use of the source's `id` refer to what the target already has. */
void link_bind(Linker *linker, uint32_t id, uint32_t target_id);

/* Asks for a function, and returns the id by which the target can call it. */
uint32_t link_function(Linker *linker, uint32_t id);

/* Copies what was asked for with its names and decorations, and the source's capabilities and extensions. */
void link_copy(Linker *linker);

#endif
