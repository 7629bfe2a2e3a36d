/* Adds instructions, types and constants to a module. */
#ifndef COPPICE_SPIRV_BUILD_H
#define COPPICE_SPIRV_BUILD_H

#include "spirv/ir/module.h"

/* Where instructions are added. */
typedef struct Cursor {
    Module *module;
    InstructionList *list; /* NULL: after all functions, as module_append_code adds them */
    Instruction *before;   /* NULL: at the end of the list */
} Cursor;

static inline Cursor cursor_before(Module *module, Instruction *instruction)
{
    return (Cursor){module, instruction->list, instruction};
}

static inline Cursor cursor_after(Module *module, Instruction *instruction)
{
    return (Cursor){module, instruction->list, instruction->next};
}

/* After a failure `block` may be NULL. */
static inline Cursor cursor_in_block(Module *module, Block *block)
{
    return (Cursor){module, block ? &block->instructions : NULL, NULL};
}

/* Where to compute an operand: before the instruction, and before the merge instruction that belongs to it.
 */
Cursor cursor_for_operand(Module *module, Instruction *instruction);

/* After the variables of a function that has blocks. */
Cursor cursor_at_function_start(Module *module, Function *function);

static inline Cursor cursor_in_section(Module *module, Section section)
{
    return (Cursor){module, &module->sections[section], NULL};
}

static inline Cursor cursor_after_functions(Module *module)
{
    return (Cursor){.module = module};
}

/* `type` and `result` are 0 where the opcode has none. */
void build_instruction(Cursor at, uint32_t opcode, uint32_t type, uint32_t result, const uint32_t *operands,
                       size_t count);
/* An instruction with a new result, which it returns. */
uint32_t build_value(Cursor at, uint32_t opcode, uint32_t type, const uint32_t *operands, size_t count);
/* An instruction with no result. */
void build_statement(Cursor at, uint32_t opcode, const uint32_t *operands, size_t count);
void build_decoration(Module *module, uint32_t opcode, const uint32_t *operands, size_t count);

uint32_t build_load(Cursor at, uint32_t variable);
void build_store(Cursor at, uint32_t variable, uint32_t value);
/* To a member or an element, which has that type. */
uint32_t build_part_pointer(Cursor at, uint32_t pointer, uint32_t type, uint32_t index);
/* `value` itself if it has that type. */
uint32_t build_bitcast(Cursor at, uint32_t type, uint32_t value);
uint32_t build_uint_select(Cursor at, uint32_t condition, uint32_t if_true, uint32_t if_false);
/* Any operation on two scalars that gives a bool. */
uint32_t build_comparison(Cursor at, uint32_t opcode, uint32_t left, uint32_t right);

/* A return from `function`, with an undefined value if it needs one. */
void build_any_return(Cursor at, const Function *function);

/* After all functions: opens one that returns nothing, and returns its parameter if it is given a type for
 * one. */
uint32_t build_function_start(Module *module, uint32_t id, uint32_t parameter_type);
void build_function_end(Module *module);
/* Within such a function: opens a selection, and returns the label that build_end_if closes it with. */
uint32_t build_if(Module *module, uint32_t condition);
void build_end_if(Module *module, uint32_t merge);
/* The same with a second branch, which build_else starts. */
typedef struct IfElse {
    uint32_t otherwise, merge;
} IfElse;
IfElse build_if_else(Module *module, uint32_t condition);
void build_else(Module *module, IfElse selection);

/* Whether SPIR-V forbids a second declaration with the same operands, or has no use for one. */
bool declaration_is_unique(uint32_t opcode);
/* Finds such a declaration or adds it, and returns its result if it has one. */
uint32_t declare_unique(Module *module, uint32_t opcode, const uint32_t *operands, size_t count);
bool module_has_capability(const Module *module, uint32_t capability);
/* Whether a type has scalars of 8 or 16 bits that the module can only load, convert and store. */
bool is_storage_only(const Module *module, const Instruction *type);
void declare_capability(Module *module, uint32_t capability);
void declare_extension(Module *module, const char *name);

typedef enum BasicType {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_UINT,
    TYPE_FLOAT,
    TYPE_BVEC2,
    TYPE_UVEC2,
    TYPE_UVEC3,
    TYPE_UVEC4,
    TYPE_VEC2,
    TYPE_VEC3,
    TYPE_MAT4X3,
} BasicType;

uint32_t declare_type(Module *module, BasicType type);
uint32_t declare_uint(Module *module, uint32_t value);
uint32_t declare_bool(Module *module, bool value);

/* These add a declaration at the end of the globals. */
uint32_t declare_global(Module *module, uint32_t opcode, uint32_t type, const uint32_t *operands,
                        size_t count);
uint32_t declare_pointer(Module *module, uint32_t storage, uint32_t pointee);
uint32_t declare_variable(Module *module, uint32_t storage, uint32_t type);
/* A variable of a function that has blocks. */
uint32_t declare_local(Module *module, Function *function, uint32_t type);

/* An entry point lists the inputs that it may use, and from SPIR-V 1.4 on every global variable. This adds
 * some to each. */
void declare_in_interfaces(Module *module, const WordList *variables);

/* Replaces each scope among an instruction's operands that is `from`. */
void replace_scopes(Module *module, Instruction *instruction, SpvScope from, SpvScope to);

/* A 32-bit unsigned integer, which is known now unless it has an id. */
typedef struct Uint {
    uint32_t value;
    uint32_t id;
} Uint;

/* Converts an integer scalar of any type, and refuses anything else. */
Uint build_uint_from(Cursor at, uint32_t id);
/* OpIAdd or OpIMul, folded if both are known, and then saturating. Among globals it is an OpSpecConstantOp.
 */
Uint build_uint_operation(Cursor at, uint32_t opcode, Uint left, Uint right);
uint32_t uint_id(Module *module, Uint number);

#endif
