/* Folds operations on integers and booleans, selections, bit casts and shuffles of constants. */
#include "spirv/passes/integers.h"
#include "spirv/passes/optimize/optimizer.h"

enum {
    KNOWN_BITS_DEPTH = 5 /* that of the traversal's test for culling */
};

typedef enum Outcome {
    OTHER_OPERAND,
    THAT_CONSTANT,
} Outcome;

/* What an operation gives if its second operand is that constant. */
static const struct {
    uint16_t opcode;
    uint8_t constant, outcome;
    bool commutes;
} identities[] = {
    {SpvOpIAdd, 0, OTHER_OPERAND, true},
    {SpvOpISub, 0, OTHER_OPERAND, false},
    {SpvOpIMul, 0, THAT_CONSTANT, true},
    {SpvOpIMul, 1, OTHER_OPERAND, true},
    {SpvOpUDiv, 1, OTHER_OPERAND, false},
    {SpvOpBitwiseOr, 0, OTHER_OPERAND, true},
    {SpvOpBitwiseXor, 0, OTHER_OPERAND, true},
    {SpvOpBitwiseAnd, 0, THAT_CONSTANT, true},
    {SpvOpShiftLeftLogical, 0, OTHER_OPERAND, false},
    {SpvOpShiftRightLogical, 0, OTHER_OPERAND, false},
    {SpvOpLogicalOr, false, OTHER_OPERAND, true},
    {SpvOpLogicalOr, true, THAT_CONSTANT, true},
    {SpvOpLogicalAnd, true, OTHER_OPERAND, true},
    {SpvOpLogicalAnd, false, THAT_CONSTANT, true},
};

static uint32_t if_of_type(const Module *module, uint32_t value, uint32_t type)
{
    return module_definition(module, value)->type == type ? value : 0;
}

static uint32_t fold_identity(const Module *module, const Instruction *instruction, uint32_t known,
                              Number number)
{
    for (size_t i = 0; i < LENGTH_OF(identities); i++)
        if (identities[i].opcode == instruction->opcode && identities[i].constant == number.value &&
            (known == 1 || identities[i].commutes))
            return if_of_type(module,
                              operand(instruction, identities[i].outcome == THAT_CONSTANT ? known : !known),
                              instruction->type);
    return 0;
}

/* A narrower constant may need a capability that the module lacks. */
static uint32_t declare_number(Optimizer *optimizer, uint32_t type, uint64_t value)
{
    const Instruction *definition = module_definition(optimizer->module, type);
    const uint32_t words[] = {(uint32_t)value, (uint32_t)(value >> 32)}, bits = operand(definition, 0);
    if (definition->opcode == SpvOpTypeBool)
        return declare(optimizer, value ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
    return (definition->opcode == SpvOpTypeInt || definition->opcode == SpvOpTypeFloat) &&
                   (bits == 32 || bits == 64)
               ? declare(optimizer, SpvOpConstant, type, words, bits / 32)
               : 0;
}

/* Programs come to rely on what a GPU gives for these. */
static bool is_undefined(const Module *module, const Instruction *instruction, Number second)
{
    if (instruction->opcode >= SpvOpShiftRightLogical && instruction->opcode <= SpvOpShiftLeftLogical)
        return second.value >= operand(module_definition(module, instruction->type), 0);
    return instruction->opcode >= SpvOpUDiv && instruction->opcode <= SpvOpSMod && second.signed_value <= 0;
}

static uint32_t fold_bitcast(Optimizer *optimizer, const Instruction *cast)
{
    const Module *module = optimizer->module;
    const Instruction *source = source_of(optimizer, operand(cast, 0));
    if (is_pointer_type(module_definition(module, cast->type)->opcode))
        return 0;
    switch (source->opcode) {
    case SpvOpUndef:
        return declare_undefined(optimizer, cast->type);
    case SpvOpConstant:
        return declare_number(optimizer, cast->type, (uint64_t)operand(source, 1) << 32 | operand(source, 0));
    case SpvOpBitcast:
        return if_of_type(module, operand(source, 0), cast->type);
    default:
        return 0;
    }
}

static uint32_t fold_select(const Module *module, const Instruction *select)
{
    Number condition;
    if (read_constant(module, operand(select, 0), &condition))
        return operand(select, condition.value ? 1 : 2);
    const uint32_t test = operand(select, 0), if_true = operand(select, 1), if_false = operand(select, 2);
    if ((if_true == test || module_definition(module, if_true)->opcode == SpvOpConstantTrue) &&
        (if_false == test || module_definition(module, if_false)->opcode == SpvOpConstantFalse))
        return test;
    return if_true == if_false ? if_true : 0;
}

typedef struct KnownBits {
    uint64_t zeros, ones;
} KnownBits;

static KnownBits find_known_bits(const Module *module, const Instruction *value, uint32_t depth)
{
    const uint32_t opcode = value->opcode;
    Number number;
    if (read_constant(module, value->result, &number))
        return (KnownBits){~number.value, number.value};
    if (!depth || (opcode != SpvOpBitwiseAnd && opcode != SpvOpBitwiseOr && opcode != SpvOpSelect))
        return (KnownBits){0};
    const uint32_t first = opcode == SpvOpSelect;
    const KnownBits a = find_known_bits(module, module_definition(module, operand(value, first)), depth - 1);
    const KnownBits b =
        find_known_bits(module, module_definition(module, operand(value, first + 1)), depth - 1);
    return (KnownBits){opcode == SpvOpBitwiseAnd ? a.zeros | b.zeros : a.zeros & b.zeros,
                       opcode == SpvOpBitwiseOr ? a.ones | b.ones : a.ones & b.ones};
}

/* Decides the tests of those ray flags that all of a pipeline's rays have, or none. */
static uint32_t fold_mask(Optimizer *optimizer, const Instruction *mask)
{
    const KnownBits bits = find_known_bits(optimizer->module, mask, KNOWN_BITS_DEPTH);
    return (bits.zeros | bits.ones) == UINT64_MAX ? declare_number(optimizer, mask->type, bits.ones) : 0;
}

static bool takes_from_another_lane(uint32_t opcode)
{
    return opcode == SpvOpGroupNonUniformBroadcast || opcode == SpvOpGroupNonUniformBroadcastFirst ||
           (opcode >= SpvOpGroupNonUniformShuffle && opcode <= SpvOpGroupNonUniformShuffleDown);
}

uint32_t fold_scalar(Optimizer *optimizer, Instruction *instruction)
{
    const Module *module = optimizer->module;
    if (instruction->opcode == SpvOpBitcast)
        return fold_bitcast(optimizer, instruction);
    if (instruction->opcode == SpvOpSelect)
        return fold_select(module, instruction);
    if (takes_from_another_lane(instruction->opcode))
        return is_constant(module_definition(module, operand(instruction, 1))) ? operand(instruction, 1) : 0;
    if (instruction->opcode < SpvOpUConvert || instruction->opcode > SpvOpNot || instruction->count > 2)
        return 0;
    const uint32_t masked = instruction->opcode == SpvOpBitwiseAnd ? fold_mask(optimizer, instruction) : 0;
    if (masked)
        return masked;
    Number in[3] = {{0}};
    const bool has_first = read_constant(module, operand(instruction, 0), &in[0]);
    const bool has_second = read_constant(module, operand(instruction, 1), &in[1]);
    if (!has_first || (!has_second && instruction->count == 2))
        return has_first || has_second ? fold_identity(module, instruction, has_second, in[has_second]) : 0;
    uint64_t value;
    return !is_undefined(module, instruction, in[1]) && evaluate_integers(instruction->opcode, in, &value)
               ? declare_number(optimizer, instruction->type, value)
               : 0;
}
