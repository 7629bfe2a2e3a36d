/* What the optimizer's passes share. optimize.c has their order. */
#ifndef COPPICE_SPIRV_OPTIMIZER_H
#define COPPICE_SPIRV_OPTIMIZER_H

#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"

typedef struct Scratch {
    char *bytes;
    size_t size, used;
} Scratch;

typedef struct Optimizer {
    Module *module;
    Context *context;
    DecorationIndex decorations; /* kept up to date */
    bool has_volatile;           /* as a decoration anywhere */
    IdMap callees;               /* by function */
    size_t copy_budget;          /* how many more instructions may be copied */
    WordList exports;            /* the functions and globals that code will be linked with later */

    /* These last for one pass. */
    Scratch scratch;
    IdMap notes;
    WordList noted;
    WordList stack;

    Scratch graph_scratch;    /* lasts until the next graph is built */
    struct Graph *kept_graph; /* see keep_graph() */

    Module declared; /* only its declarations are used, by declare() */
    WordList key;
} Optimizer;

static inline Optimizer open_optimizer(Module *module)
{
    Optimizer optimizer = {module, module->context, index_decorations(module),
                           .declared.context = module->context};
    for (const Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        optimizer.has_volatile |= decoration_kind(each) == SpvDecorationVolatile;
    return optimizer;
}

static inline bool is_exported(const Optimizer *optimizer, uint32_t id)
{
    for (size_t i = 0; i < optimizer->exports.count; i++)
        if (optimizer->exports.words[i] == id)
            return true;
    return false;
}

/* scratch.c: a module has thousands of functions, so passes use the same memory in turn. */
/* False after a failure, which may have left a function half rewritten and not safe to walk. */
bool begin_pass(Optimizer *optimizer);
/* Zeroed, or NULL after a failure. */
void *allocate_from(Context *context, Scratch *scratch, size_t count, size_t size);

static inline void *allocate_scratch(Optimizer *optimizer, size_t count, size_t size)
{
    return allocate_from(optimizer->context, &optimizer->scratch, count, size);
}

typedef struct ScratchMark {
    const char *scratch;
    size_t used;
} ScratchMark;

static inline ScratchMark mark_scratch(const Optimizer *optimizer)
{
    return (ScratchMark){optimizer->scratch.bytes, optimizer->scratch.used};
}

static inline void free_scratch_since(Optimizer *optimizer, ScratchMark mark)
{
    optimizer->scratch.used = optimizer->scratch.bytes == mark.scratch ? mark.used : 0;
}

void set_note(Optimizer *optimizer, uint32_t id, void *note);
void forget_notes(Optimizer *optimizer);

static inline void *note_of(const Optimizer *optimizer, uint32_t id)
{
    return id_map_get(&optimizer->notes, id);
}

static inline void push(Optimizer *optimizer, uint32_t word)
{
    word_list_append(optimizer->context, &optimizer->stack, &word, 1);
}

/* values.c */
void index_declarations(Optimizer *optimizer);
/* Finds or adds a constant, an OpUndef or a pointer type. */
uint32_t declare(Optimizer *optimizer, uint32_t opcode, uint32_t type, const uint32_t *operands,
                 size_t count);
uint32_t declare_undefined(Optimizer *optimizer, uint32_t type);
uint32_t declare_local_pointer(Optimizer *optimizer, uint32_t pointee);
uint32_t add_local(Optimizer *optimizer, Function *function, uint32_t type);

/* It has a new result, with the same decorations, and is in no list. NULL after a failure. */
Instruction *copy_instruction(Optimizer *optimizer, const Instruction *instruction);
void copy_precision(Optimizer *optimizer, uint32_t from, uint32_t to);
/* Makes it an OpCopyObject, which simplify() removes. */
void turn_into_copy(Optimizer *optimizer, Instruction *instruction, uint32_t value);
/* Removes it. Its users still name it, until update_operands(). */
void replace_instruction(Optimizer *optimizer, Instruction *instruction, uint32_t value);
void update_operands(const Optimizer *optimizer, Instruction *instruction);

static inline void move_instruction(Instruction *instruction, Cursor to)
{
    instruction_move(instruction, to.list, to.before);
}

/* The definition of a value, for folding its user. One that is NonUniform hides it, and is an OpNop. */
const Instruction *source_of(const Optimizer *optimizer, uint32_t id);
/* Whether no decoration of a variable would be missed if it were gone. */
bool is_plain_variable(const Optimizer *optimizer, uint32_t variable);
/* Whether that operand is the pointer of a load or a store that is not volatile. */
bool is_plain_access(const Instruction *instruction, uint32_t index);
/* Whether it must stay even if nothing uses its result. */
bool has_effect(const Optimizer *optimizer, const Instruction *instruction);

static inline bool is_non_uniform(const Optimizer *optimizer, uint32_t id)
{
    return decorations_of(&optimizer->decorations, id) &&
           find_decoration(&optimizer->decorations, id, SpvDecorationNonUniform);
}

static inline bool is_constant(const Instruction *definition)
{
    return definition->opcode >= SpvOpConstantTrue && definition->opcode <= SpvOpConstantNull;
}

/* Those that sample or fetch, and those that prepare for it. */
static inline bool is_image_operation(uint32_t opcode)
{
    return opcode == SpvOpImage || (opcode >= SpvOpSampledImage && opcode <= SpvOpImageDrefGather);
}

static inline bool is_access_chain(const Instruction *instruction)
{
    return instruction->opcode == SpvOpAccessChain || instruction->opcode == SpvOpInBoundsAccessChain;
}

/* copy_blocks.c */
typedef struct BlockRun {
    Block *first, *last;
} BlockRun;

size_t count_instructions(BlockRun blocks);
bool pay_for_copy(Optimizer *optimizer, size_t instruction_count);
/* From `first` to the end of its list. Their operands stay as they are. */
void copy_instructions(Optimizer *optimizer, const Instruction *first, InstructionList *to);
/* The copies use all that this pass has copied, and are in no function. They are NULL after a failure. */
BlockRun copy_blocks(Optimizer *optimizer, BlockRun blocks);
/* `previous` is not its function's last. */
void insert_blocks(Block *previous, BlockRun blocks);

/* types.c: the parts of a composite are its members, elements, columns or components. */
uint32_t count_parts(const Module *module, uint32_t type); /* 0 if there is no fixed number */
uint32_t type_of_part(const Module *module, uint32_t type, uint32_t index);
bool is_aggregate(const Module *module, uint32_t type);
bool fits_variable(const Module *module, const Instruction *type);
/* About how many registers a value takes. */
uint32_t count_words(const Module *module, uint32_t type);
/* Whether a load or a store of it may become one for each scalar, vector and matrix. */
bool is_small_type(const Module *module, uint32_t type);

/* The passes over one function. */
typedef void FunctionPass(Optimizer *optimizer, Function *function);
bool unify_returns(Optimizer *optimizer, Function *function); /* false if it cannot */
void inline_calls(Optimizer *optimizer, Function *function);
void repair_uses(Optimizer *optimizer, Function *function);
void split_variables(Optimizer *optimizer, Function *function);
bool promote_variables(Optimizer *optimizer, Function *function); /* false if there were none */
bool unroll_loops(Optimizer *optimizer, Function *function);      /* likewise */
void propagate_constants(Optimizer *optimizer, Function *function);
typedef enum Effort {
    QUICKLY,
    THOROUGHLY, /* it also numbers values, and removes the trivial phis of loops */
} Effort;
void simplify(Optimizer *optimizer, Function *function, Effort effort);
void remove_dead_code(Optimizer *optimizer, Function *function);
void flatten_selections(Optimizer *optimizer, Function *function);
bool hoist_common_code(Optimizer *optimizer, Function *function); /* false if there was none */
void sink_common_code(Optimizer *optimizer, Function *function);
void merge_blocks(Optimizer *optimizer, Function *function);
/* edges.c: every path through one must lead to its back edge. This comes last, as build_graph() undoes it. */
void close_continue_constructs(Optimizer *optimizer, Function *function);

/* Parts of simplify(). They return an equal value or 0, and may also rewrite the instruction. */
uint32_t fold_scalar(Optimizer *optimizer, Instruction *instruction);
uint32_t fold_composite(Optimizer *optimizer, Instruction *instruction);

/* The passes over the module. */
size_t check_module(const Module *module); /* returns how many instructions its functions have */
void split_private_variables(Optimizer *optimizer);
void localize_variables(Optimizer *optimizer);
void remove_dead_globals(Optimizer *optimizer);
/* After this the module can only be written. */
void compact_ids(Optimizer *optimizer);

/* call_graph.c: removes the functions that no entry point or export reaches, and returns the others, callees
 * first. */
WordList keep_reached_functions(Optimizer *optimizer);
/* The same, and gives each its Callee. */
WordList find_callees(Optimizer *optimizer);
/* Inlines those functions into each other. `finish` is run on any that is left or copied, and must simplify()
 * it. */
void inline_functions(Optimizer *optimizer, const WordList *functions, FunctionPass *finish);

/* What inlining knows of a function. */
typedef struct Callee {
    uint32_t call_count; /* never too low */
    bool is_entry_point; /* or is exported */
    bool has_inlined;
    bool can_be_inlined; /* it then has no return within a construct */
} Callee;

static inline Callee *callee_of(const Optimizer *optimizer, const Function *function)
{
    return id_map_get(&optimizer->callees, function->header.first->result);
}

#endif
