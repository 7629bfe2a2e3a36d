/* Turns specialization constants into constants. Of the operations on them it folds those on 32-bit integers
 * and booleans, which can give an array its length. The others stay, with constant operands. */
#include "spirv/ir/annotations.h"
#include "spirv/passes/passes.h"

#include <string.h>

static const VkSpecializationMapEntry *find_entry(const VkSpecializationInfo *info, uint32_t id)
{
    for (uint32_t i = 0; info && i < info->mapEntryCount; i++)
        if (info->pMapEntries[i].constantID == id)
            return &info->pMapEntries[i];
    return NULL;
}

/* Leaves `words` as they are if no value is given. */
static void read_value(Module *module, const VkSpecializationInfo *info, uint32_t id, uint32_t words[2])
{
    const VkSpecializationMapEntry *entry = find_entry(info, id);
    if (!entry)
        return;
    if (entry->size > 2 * sizeof *words || entry->offset > info->dataSize ||
        entry->size > info->dataSize - entry->offset) {
        context_refuse(module->context, "specialization constant %u is too large or lies outside its data",
                       id);
        return;
    }
    words[0] = words[1] = 0;
    if (entry->size)
        memcpy(words, (const char *)info->pData + entry->offset, entry->size);
}

static void make_constant(Module *module, Instruction *instruction, const uint32_t words[2])
{
    const Instruction *type = module_definition(module, instruction->type);
    if (type->opcode == SpvOpTypeBool) {
        instruction_rewrite(module, instruction, words[0] ? SpvOpConstantTrue : SpvOpConstantFalse, NULL, 0);
        return;
    }
    uint32_t bits = operand(type, 0);
    uint32_t literal[] = {words[0], words[1]};
    if (bits > 0 && bits < 32) {
        uint32_t high = UINT32_MAX << bits;
        bool is_negative =
            type->opcode == SpvOpTypeInt && operand(type, 1) && ((literal[0] >> (bits - 1)) & 1);
        literal[0] = is_negative ? literal[0] | high : literal[0] & ~high;
    }
    instruction_rewrite(module, instruction, SpvOpConstant, literal, bits > 32 ? 2 : 1);
}

static bool is_foldable_type(const Instruction *type)
{
    return type->opcode == SpvOpTypeBool || (type->opcode == SpvOpTypeInt && operand(type, 0) == 32);
}

static bool read_constant(const Module *module, uint32_t id, uint32_t *value)
{
    const Instruction *constant = module_definition(module, id);
    *value = constant->opcode == SpvOpConstantTrue ? 1 : operand(constant, 0);
    return is_foldable_type(module_type_of(module, id)) &&
           (constant->opcode == SpvOpConstant || constant->opcode == SpvOpConstantNull ||
            constant->opcode == SpvOpConstantTrue || constant->opcode == SpvOpConstantFalse);
}

/* The signed operands are wide, so that no division overflows. */
static bool evaluate(uint32_t opcode, const uint32_t in[3], uint32_t *out)
{
    const uint32_t a = in[0], b = in[1];
    const int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    const uint32_t divisor = b ? b : 1;
    const int64_t signed_divisor = b ? signed_b : 1;
    const struct {
        uint32_t opcode, result;
    } results[] = {
        {SpvOpSNegate, 0u - a},
        {SpvOpNot, ~a},
        {SpvOpIAdd, a + b},
        {SpvOpISub, a - b},
        {SpvOpIMul, a * b},
        {SpvOpUDiv, a / divisor},
        {SpvOpSDiv, (uint32_t)(signed_a / signed_divisor)},
        {SpvOpUMod, a % divisor},
        {SpvOpSRem, (uint32_t)(signed_a % signed_divisor)},
        {SpvOpSMod, (uint32_t)((signed_a % signed_divisor + signed_divisor) % signed_divisor)},
        {SpvOpShiftLeftLogical, a << (b % 32)},
        {SpvOpShiftRightLogical, a >> (b % 32)},
        {SpvOpShiftRightArithmetic, (uint32_t)((uint64_t)signed_a >> (b % 32))},
        {SpvOpBitwiseOr, a | b},
        {SpvOpBitwiseXor, a ^ b},
        {SpvOpBitwiseAnd, a & b},
        {SpvOpLogicalOr, a || b},
        {SpvOpLogicalAnd, a && b},
        {SpvOpLogicalNot, !a},
        {SpvOpLogicalEqual, a == b},
        {SpvOpLogicalNotEqual, a != b},
        {SpvOpSelect, a ? b : in[2]},
        {SpvOpIEqual, a == b},
        {SpvOpINotEqual, a != b},
        {SpvOpULessThan, a < b},
        {SpvOpSLessThan, signed_a < signed_b},
        {SpvOpUGreaterThan, a > b},
        {SpvOpSGreaterThan, signed_a > signed_b},
        {SpvOpULessThanEqual, a <= b},
        {SpvOpSLessThanEqual, signed_a <= signed_b},
        {SpvOpUGreaterThanEqual, a >= b},
        {SpvOpSGreaterThanEqual, signed_a >= signed_b},
    };
    for (size_t i = 0; i < LENGTH_OF(results); i++) {
        if (results[i].opcode == opcode) {
            *out = results[i].result;
            return true;
        }
    }
    return false;
}

static void fold_operation(Module *module, Instruction *operation)
{
    uint32_t in[3] = {0};
    uint32_t out[2] = {0};
    bool is_known = is_foldable_type(module_definition(module, operation->type)) && operation->count <= 4;
    const Instruction *composite = module_definition(module, operand(operation, 1));
    if (is_known && operand(operation, 0) == SpvOpCompositeExtract) {
        if (operation->count == 3 && composite->opcode == SpvOpConstantComposite &&
            read_constant(module, operand(composite, operand(operation, 2)), out))
            make_constant(module, operation, out);
        return;
    }
    for (uint32_t i = 1; is_known && i < operation->count; i++)
        is_known = read_constant(module, operation->operands[i], &in[i - 1]);
    if (is_known && evaluate(operand(operation, 0), in, out))
        make_constant(module, operation, out);
}

static void fold_composite(Module *module, Instruction *composite)
{
    for (uint32_t i = 0; i < composite->count; i++) {
        uint32_t opcode = module_definition(module, composite->operands[i])->opcode;
        if (opcode < SpvOpConstantTrue || opcode > SpvOpConstantNull)
            return;
    }
    composite->opcode = SpvOpConstantComposite;
}

void specialize(Module *module, const VkSpecializationInfo *info)
{
    const DecorationIndex decorations = index_decorations(module);
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        if (each->opcode == SpvOpSpecConstantOp) {
            fold_operation(module, each);
        } else if (each->opcode == SpvOpSpecConstantComposite) {
            fold_composite(module, each);
        } else if (each->opcode >= SpvOpSpecConstantTrue && each->opcode <= SpvOpSpecConstant) {
            uint32_t words[] = {each->opcode == SpvOpSpecConstantTrue ? 1 : operand(each, 0),
                                operand(each, 1)};
            Instruction *id = find_decoration(&decorations, each->result, SpvDecorationSpecId);
            if (id) {
                read_value(module, info, operand(id, 2), words);
                instruction_remove(module, id);
            }
            make_constant(module, each, words);
        }
    }
}
