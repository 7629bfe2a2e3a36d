/* With only the capability to store a type of 8 or 16 bits, a module can load, copy, convert and store its
 * values, but can have no local variable of it. So such a value passes between pieces in 32 bits. */
#include "spirv/ir/flow.h"
#include "spirv/passes/make_resumable/routine.h"

uint32_t declare_widened(Module *module, const Instruction *type)
{
    if (type->opcode == SpvOpTypeMatrix)
        context_refuse(module->context, "it computes with 16-bit matrices, but lacks the capability Float16");
    uint32_t scalar = declare_type(
        module, module_scalar_of(module, type)->opcode == SpvOpTypeFloat ? TYPE_FLOAT : TYPE_UINT);
    return type->opcode == SpvOpTypeVector
               ? declare_unique(module, SpvOpTypeVector, OPERANDS(scalar, operand(type, 1)))
               : scalar;
}

uint32_t build_change_of_width(Cursor at, const Instruction *type, uint32_t value)
{
    return build_value(
        at, module_scalar_of(at.module, type)->opcode == SpvOpTypeFloat ? SpvOpFConvert : SpvOpSConvert,
        type->result, &value, 1);
}

/* Loads or stores one column of what `access` does. Only a component's alignment is left. */
static uint32_t build_column_access(Cursor at, const Instruction *access, uint32_t type, uint32_t index,
                                    uint32_t column)
{
    Module *module = at.module;
    WordList operands = {0};
    word_list_append(module->context, &operands, access->operands, access->count);
    if (!operands.words)
        return 0;
    uint32_t storage = operand(module_type_of(module, operand(access, 0)), 0);
    operands.words[0] = build_value(at, SpvOpAccessChain, declare_pointer(module, storage, type),
                                    OPERANDS(operand(access, 0), declare_uint(module, index)));
    uint32_t mask = access->opcode == SpvOpLoad ? 1 : 2;
    if (mask + 1 < access->count && operand(access, mask) & SpvMemoryAccessAlignedMask)
        operands.words[mask + 1] = sizeof(uint16_t);
    if (access->opcode == SpvOpLoad)
        return build_value(at, SpvOpLoad, type, operands.words, operands.count);
    operands.words[1] = column;
    build_statement(at, SpvOpStore, operands.words, operands.count);
    return 0;
}

void split_narrow_matrices(Module *module, Function *function)
{
    enum {
        MAX_COLUMNS = 4
    };
    IdMap columns_of = {0};
    for (Instruction *each = function->header.first; each; each = function_next(each)) {
        const Instruction *type = module_definition(module, each->type);
        uint32_t *columns = NULL;
        if (each->opcode == SpvOpLoad && type->opcode == SpvOpTypeMatrix && is_storage_only(module, type))
            columns = context_allocate(module->context, (MAX_COLUMNS + 1) * sizeof *columns);
        else if (each->opcode == SpvOpCopyObject || each->opcode == SpvOpStore)
            columns = id_map_get(&columns_of, operand(each, each->opcode == SpvOpStore));
        if (!columns)
            continue;

        const Cursor at = cursor_before(module, each);
        for (uint32_t i = 0; each->opcode == SpvOpLoad && i < operand(type, 1) && i < MAX_COLUMNS; i++)
            columns[i] = build_column_access(at, each, operand(type, 0), i, 0);
        for (uint32_t i = 0; each->opcode == SpvOpStore && columns[i]; i++)
            build_column_access(at, each, module_definition(module, columns[i])->type, i, columns[i]);
        if (each->result)
            id_map_set(module->context, &columns_of, each->result, columns);
        instruction_remove(module, each);
    }
}
