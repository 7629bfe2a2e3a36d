/* Reads a SPIR-V module. Nothing here can read out of bounds: a missing word is 0, and a missing
 * instruction is an OpNop of no words. */
#ifndef COPPICE_SPIRV_MODULE_H
#define COPPICE_SPIRV_MODULE_H

#include "spirv/job.h"

#include <spirv/unified1/spirv.h>

enum {
    HEADER_WORDS = 5,
    MAX_MODULE_WORDS = 1 << 26,
    MAX_ID_BOUND = 4194303, /* SPIR-V's universal limit */
    VERSION_1_3 = 0x10300,
    VERSION_1_4 = 0x10400,
    VERSION_1_5 = 0x10500,
    VERSION_1_6 = 0x10600,
};

/* Newer than the oldest headers that we build with. */
enum {
    OP_RAY_QUERY_GET_VERTEX_POSITIONS = 5340,
    CAPABILITY_RAY_TRACING_POSITION_FETCH = 5336,
    CAPABILITY_OPACITY_MICROMAP = 5381,
    CAPABILITY_RAY_QUERY_POSITION_FETCH = 5391,
    CAPABILITY_OPACITY_MICROMAP_EXECUTION_MODE = 6032,
    EXECUTION_MODE_OPACITY_MICROMAP_ID = 6031,
    EXECUTION_MODE_FP_FAST_MATH_DEFAULT = 6028,
};

typedef struct Instruction {
    const uint32_t *words;
    uint32_t count;
    uint32_t opcode;
} Instruction;

typedef struct Module {
    SpirvWords code;
    uint32_t version;
    uint32_t bound;
    uint32_t *definitions; /* by id: the offset of the instruction that defines it, or 0 */
} Module;

/* Checks the header, after which the module can be walked. */
bool module_open(Job *job, Module *module, SpirvWords code);
/* Checks every instruction's length and ids, and fills `definitions`, which the caller frees. */
bool module_index(Job *job, Module *module);

/* A walk ends with an instruction of no words: at the module's end, or where a length is wrong. */
Instruction module_first(const Module *module);
Instruction module_next(const Module *module, Instruction previous);
/* Refuses the module unless `last`, which ended a walk, is at its end. */
void module_check_end(Job *job, const Module *module, Instruction last);

Instruction module_definition(const Module *module, uint32_t id);
/* The id of a value's type, or 0. */
uint32_t module_type_of(const Module *module, uint32_t id);
/* Whether `id` is an integer that no specialization can change and that fits `value`. */
bool module_constant(const Module *module, uint32_t id, uint32_t *value);

static inline uint32_t word_of(Instruction instruction, uint32_t index)
{
    return index < instruction.count ? instruction.words[index] : 0;
}

/* The string that starts at a word; empty if it does not end within the instruction. */
const char *string_of(Instruction instruction, uint32_t index);

/* These answer from the grammar that we were built with: false or 0 for a newer instruction. */
bool opcode_is_known(uint32_t opcode);
bool word_is_id(Instruction instruction, uint32_t index);
uint32_t result_of(Instruction instruction);

#endif
