/* A SPIR-V module in memory: sections of global instructions, and functions of blocks.
 *
 * Modules come from applications and are not validated. So look-ups never fail: a missing operand is 0, and a
 * missing definition is an OpNop. */
#ifndef COPPICE_SPIRV_MODULE_H
#define COPPICE_SPIRV_MODULE_H

#include "spirv/ir/containers.h"
#include "spirv/ir/grammar.h"

enum {
    HEADER_WORDS = 5,
    VERSION_1_0 = 0x10000,
    VERSION_1_3 = 0x10300,
    VERSION_1_4 = 0x10400,
    VERSION_1_5 = 0x10500,
    VERSION_1_6 = 0x10600,
};

typedef struct Instruction Instruction;
typedef struct Block Block;
typedef struct Function Function;

typedef struct InstructionList {
    Instruction *first, *last;
    Function *function; /* NULL for a section */
    Block *block;       /* NULL outside blocks */
} InstructionList;

struct Instruction {
    Instruction *previous, *next;
    InstructionList *list;
    uint32_t *operands;   /* the words after the type and the result */
    const uint8_t *kinds; /* an OperandKind for each */
    uint32_t type;        /* 0 if it has none */
    uint32_t result;      /* likewise */
    uint16_t count;       /* of operands */
    uint16_t opcode;
    uint16_t scopes; /* a bit for each operand that is the id of a scope */
    bool is_known;   /* to the grammar */
    bool is_marked;  /* false between passes, and for each to use */
};

struct Block {
    InstructionList instructions; /* from its OpLabel on */
    Block *next;
    uint32_t index; /* below its function's block_count, and no other block's */
};

/* A function that is only to be copied. Its parameters and the ids of its blocks have no definitions. */
typedef struct UnparsedFunction {
    SpirvWords code;      /* from OpFunction to OpFunctionEnd */
    const uint8_t *kinds; /* an OperandKind for each word */
} UnparsedFunction;

struct Function {
    InstructionList header;    /* OpFunction and the parameters */
    UnparsedFunction unparsed; /* empty unless the module is from module_read_library */
    Block *first_block, *last_block;
    uint32_t block_count;
    InstructionList footer; /* OpFunctionEnd, and debug information up to the next function */
    Function *next;
};

/* In the order of the specification's logical layout. */
typedef enum Section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_MODES,
    SECTION_SOURCES,
    SECTION_NAMES,
    SECTION_PROCESSES,
    SECTION_DECORATIONS,
    /* Scalar, vector and matrix types, and what passes declare from those alone. As it stands before the
     * other globals, any of them can use what a pass adds here. */
    SECTION_BASICS,
    SECTION_GLOBALS,
    SECTION_COUNT,
} Section;

/* A function that is only to be written. No pass sees it, and its ids have no definitions. */
typedef struct FinishedFunction {
    struct FinishedFunction *next;
    size_t count;
    uint32_t words[];
} FinishedFunction;

typedef struct Module {
    Context *context;
    uint32_t version;
    uint32_t generator;
    uint32_t bound;
    bool will_be_renumbered; /* so that its bound may pass MAX_ID_BOUND meanwhile */
    InstructionList sections[SECTION_COUNT];
    Function *first_function, *last_function;
    FinishedFunction *first_finished, *last_finished;
    IdMap definitions;
    struct Declarations *declarations; /* see declarations.h */
    IdMap basic_types, uint_constants; /* the caches of build.c, by BasicType and by value */
    IdMap function_types;              /* another, by their last operand */
} Module;

/* A list of operands as the two arguments that functions take for it. */
#define OPERANDS(...) (const uint32_t[]){__VA_ARGS__}, LENGTH_OF(((const uint32_t[]){__VA_ARGS__}))

static inline uint32_t operand(const Instruction *instruction, uint32_t index)
{
    return index < instruction->count ? instruction->operands[index] : 0;
}

/* The string that starts at an operand, or an empty one. */
const char *operand_string(const Instruction *instruction, uint32_t index);

extern const Instruction missing_definition;

static inline const Instruction *module_definition(const Module *module, uint32_t id)
{
    const Instruction *definition = id_map_get(&module->definitions, id);
    return definition ? definition : &missing_definition;
}

/* The definition of a value's type. */
const Instruction *module_type_of(const Module *module, uint32_t id);
/* The definition of the type that a pointer points to. */
const Instruction *module_pointee_of(const Module *module, uint32_t pointer);
/* The components of a vector or matrix type; any other type itself. */
const Instruction *module_scalar_of(const Module *module, const Instruction *type);
/* Whether `id` is an integer that no specialization can change and that fits `value`. */
bool module_constant(const Module *module, uint32_t id, uint32_t *value);
/* NULL unless `id` is a function. */
Function *module_function(const Module *module, uint32_t id);

/* The next instruction of a function's header and blocks, or NULL before its OpFunctionEnd. */
static inline Instruction *function_next(const Instruction *instruction)
{
    if (instruction->next)
        return instruction->next;
    const InstructionList *list = instruction->list;
    const Block *block = list->block ? list->block->next : list->function->first_block;
    return block ? block->instructions.first : NULL;
}

/* The first label of this function or of a later one. */
Instruction *first_in_blocks(const Function *function);

/* These two walk the instructions of every block of every function. */
static inline Instruction *module_first_in_blocks(const Module *module)
{
    return first_in_blocks(module->first_function);
}

static inline Instruction *module_next_in_blocks(const Instruction *instruction)
{
    Instruction *next = function_next(instruction);
    return next ? next : first_in_blocks(instruction->list->function->next);
}

/* Where an instruction outside functions belongs. */
Section section_of(uint32_t opcode);

/* A module with nothing but its OpMemoryModel, or NULL after a failure. */
Module *module_create(Context *context, uint32_t version, uint32_t addressing_model, uint32_t memory_model);

uint32_t module_new_id(Module *module);

/* A new instruction that defines `result` and is in no list yet, or NULL after a failure. */
Instruction *instruction_create(Module *module, uint32_t opcode, uint32_t type, uint32_t result,
                                const uint32_t *operands, size_t count);
/* Makes an instruction another, with the same type, result and place. */
void instruction_rewrite(Module *module, Instruction *instruction, uint32_t opcode, const uint32_t *operands,
                         size_t count);
/* `before` is NULL for the end of the list. */
void instruction_insert(InstructionList *list, Instruction *before, Instruction *instruction);
/* It keeps its `next`, so a walk can go on from it. */
void instruction_remove(Module *module, Instruction *instruction);
void instruction_move(Instruction *instruction, InstructionList *list, Instruction *before);

/* A new block with a new label, after `previous` or else first in the function. NULL after a failure. */
Block *block_create(Module *module, Function *function, Block *previous);

/* Moves what follows `last` into a new block, which it branches to and returns. It leaves OpPhi as it is. */
Block *block_split_after(Module *module, Instruction *last);

static inline uint32_t block_label(const Block *block)
{
    return block ? block->instructions.first->result : 0;
}

/* Adds an instruction after the last of the last function. OpFunction starts a function, and OpLabel a block.
 */
void module_append_code(Module *module, Instruction *instruction);

/* Returns the copy, or NULL after a failure. */
uint32_t *module_append_finished(Module *module, SpirvWords function);

#endif
