/* What an instruction does besides giving its result, which decides how a loop may be rearranged. */
#ifndef COPPICE_SPIRV_EFFECTS_H
#define COPPICE_SPIRV_EFFECTS_H

#include "spirv/ir/annotations.h"

typedef enum Effect {
    EFFECT_DEBUG,    /* it only describes the source */
    EFFECT_NONE,     /* its result follows from its operands, or it is a branch */
    EFFECT_LANE,     /* it reads or writes memory or a query, calls a function or leaves one */
    EFFECT_SUBGROUP, /* it may depend on which lanes are active; so may all that we do not know */
} Effect;

Effect effect_of(const Module *module, const Instruction *instruction);

/* Whether it writes nothing, and reads only what no other invocation can change. */
bool is_repeatable(const Module *module, const DecorationIndex *decorations, const Instruction *instruction);

/* Whether it is repeatable, and also harmless where the application would not have run it. */
bool is_speculatable(const Module *module, const DecorationIndex *decorations,
                     const Instruction *instruction);

/* A scalar, vector or matrix. */
bool is_basic_type(const Instruction *type);

#endif
