/* Copies a part of one module into another, under new ids: what is asked for, and all that it refers to. A
 * type, constant or resource that an earlier link brought, with the same decorations, is not copied again. */
#ifndef COPPICE_SPIRV_LINK_H
#define COPPICE_SPIRV_LINK_H

#include "spirv/ir/annotations.h"

/* A module, indexed so that each link from it takes time only for what it copies. */
typedef struct LinkSource {
    const Module *module;
    DecorationIndex names, decorations, modes;
    const Instruction **declarations; /* those outside functions, and each OpFunction, in order */
    IdMap places, forward_places;     /* among those, plus 1: of an id, and of its OpTypeForwardPointer */
} LinkSource;

LinkSource link_source(const Module *module);

typedef struct Linker {
    Context *context; /* has its memory, and is told what cannot be copied */
    Module *target;
    LinkSource source;
    IdMap new_ids, states; /* by the source's id */
    WordList wanted;
    WordList variables; /* the global ones that link_copy has added to the target */
    WordList scratch;
} Linker;

static inline Linker link_open(Context *context, Module *target, LinkSource source)
{
    return (Linker){context, target, .source = source};
}

/* Has every use of the source's `id` refer to something of the target's. */
void link_bind(Linker *linker, uint32_t id, uint32_t target_id);

/* Asks for a function or a variable, and returns the id that it will have in the target. */
uint32_t link_want(Linker *linker, uint32_t id);
/* Asks for all that an instruction refers to. */
void link_want_operands(Linker *linker, const Instruction *instruction);

/* The places of some ids and of all that they need, in ascending order. This needs no target. */
WordList link_list_reached(Linker *linker, const uint32_t *ids, size_t count);

/* Copies what was asked for with its names and decorations, and the source's capabilities and extensions. */
void link_copy(Linker *linker);

/* After that: copies an instruction that defines nothing, such as an entry point, to the end of its section.
 */
void link_copy_statement(Linker *linker, const Instruction *instruction);

#endif
