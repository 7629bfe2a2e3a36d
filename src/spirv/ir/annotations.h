/* Finds a module's names and decorations. */
#ifndef COPPICE_SPIRV_ANNOTATIONS_H
#define COPPICE_SPIRV_ANNOTATIONS_H

#include "spirv/ir/module.h"

/* The function, global variable or constant of this name, or 0. */
uint32_t module_find_name(const Module *module, const char *name);

typedef struct Decoration {
    Instruction *instruction;
    struct Decoration *next; /* of the same target */
} Decoration;

/* The decorations that a module had when it was indexed. */
typedef struct DecorationIndex {
    IdMap by_target;
} DecorationIndex;

/* Names and execution modes can be indexed likewise, as their first operand is their target too. */
DecorationIndex index_section(const Module *module, Section section);

static inline DecorationIndex index_decorations(const Module *module)
{
    return index_section(module, SECTION_DECORATIONS);
}

static inline const Decoration *decorations_of(const DecorationIndex *index, uint32_t id)
{
    return id_map_get(&index->by_target, id);
}

/* The SpvDecoration that an instruction gives to an id or to a member. */
uint32_t decoration_kind(const Instruction *instruction);

/* NULL if neither `id` nor any of its members has a decoration of this kind. */
Instruction *find_decoration(const DecorationIndex *index, uint32_t id, uint32_t kind);

#endif
