#include "spirv/passes/lower_queries/effects.h"

#include "spirv/ir/flow.h"
#include "spirv/passes/lower_queries/queries.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

typedef struct OpcodeRange {
    uint32_t first, last;
    Effect effect;
} OpcodeRange;

static const OpcodeRange ranges[] = {
    {SpvOpLine, SpvOpLine, EFFECT_DEBUG},
    {SpvOpNoLine, SpvOpNoLine, EFFECT_DEBUG},
    {SpvOpNop, SpvOpUndef, EFFECT_NONE},
    {SpvOpAccessChain, SpvOpArrayLength, EFFECT_NONE},
    {SpvOpVectorExtractDynamic, SpvOpTranspose, EFFECT_NONE},
    {SpvOpConvertFToU, SpvOpBitCount, EFFECT_NONE},
    {SpvOpPhi, SpvOpSwitch, EFFECT_NONE},
    {SpvOpUnreachable, SpvOpUnreachable, EFFECT_NONE},
    {SpvOpCopyLogical, SpvOpPtrDiff, EFFECT_NONE},
    {SpvOpConvertUToAccelerationStructureKHR, SpvOpConvertUToAccelerationStructureKHR, EFFECT_NONE},
    {SpvOpSDot, SpvOpSUDotAccSat, EFFECT_NONE},
    {OP_UNTYPED_ACCESS_CHAIN, OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN, EFFECT_NONE},
    {OP_UNTYPED_PTR_ACCESS_CHAIN, OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN, EFFECT_NONE},
    {OP_RAW_ACCESS_CHAIN, OP_RAW_ACCESS_CHAIN, EFFECT_NONE},
    {OP_BUFFER_POINTER, OP_BUFFER_POINTER, EFFECT_LANE},
    {SpvOpFunction, SpvOpCopyMemory, EFFECT_LANE},
    {SpvOpSampledImage, SpvOpSampledImage, EFFECT_LANE},
    {SpvOpImageSampleExplicitLod, SpvOpImageSampleExplicitLod, EFFECT_LANE},
    {SpvOpImageSampleDrefExplicitLod, SpvOpImageSampleDrefExplicitLod, EFFECT_LANE},
    {SpvOpImageFetch, SpvOpImageQuerySize, EFFECT_LANE},
    {SpvOpImageQueryLevels, SpvOpImageQuerySamples, EFFECT_LANE},
    {SpvOpAtomicLoad, SpvOpAtomicXor, EFFECT_LANE},
    {SpvOpKill, SpvOpReturnValue, EFFECT_LANE},
    {SpvOpTerminateInvocation, SpvOpTerminateInvocation, EFFECT_LANE},
};

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static Effect effect_of_extended(const Module *module, const Instruction *instruction)
{
    const char *set = operand_string(module_definition(module, operand(instruction, 0)), 0);
    if (starts_with(set, "NonSemantic.Shader.DebugInfo.") || starts_with(set, "OpenCL.DebugInfo."))
        return EFFECT_DEBUG;
    if (starts_with(set, "NonSemantic.")) /* such as printf */
        return EFFECT_LANE;
    uint32_t number = operand(instruction, 1);
    if (strcmp(set, "GLSL.std.450") != 0 ||
        (number >= GLSLstd450InterpolateAtCentroid && number <= GLSLstd450InterpolateAtOffset))
        return EFFECT_SUBGROUP;
    return number == GLSLstd450Modf || number == GLSLstd450Frexp ? EFFECT_LANE : EFFECT_NONE;
}

Effect effect_of(const Module *module, const Instruction *instruction)
{
    if (instruction->opcode == SpvOpExtInst)
        return effect_of_extended(module, instruction);
    for (size_t i = 0; i < LENGTH_OF(ranges); i++)
        if (instruction->opcode >= ranges[i].first && instruction->opcode <= ranges[i].last)
            return ranges[i].effect;
    return is_query_operation(instruction->opcode) ? EFFECT_LANE : EFFECT_SUBGROUP;
}

/* Before SPIR-V 1.4 a storage buffer may have the storage class of uniform buffers. */
static bool is_uniform_buffer(const Module *module, const DecorationIndex *decorations, uint32_t pointer)
{
    const Instruction *root = pointer_root(module, pointer);
    const Instruction *type = module_pointee_of(module, root->result);
    if (type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray)
        type = module_definition(module, operand(type, 0));
    return root->opcode == SpvOpVariable && find_decoration(decorations, type->result, SpvDecorationBlock);
}

static uint32_t storage_of(const Module *module, uint32_t pointer)
{
    return operand(module_type_of(module, pointer), 0);
}

static bool needs_no_descriptor(uint32_t storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant;
}

bool is_repeatable(const Module *module, const DecorationIndex *decorations, const Instruction *instruction)
{
    if (instruction->opcode != SpvOpLoad)
        return effect_of(module, instruction) <= EFFECT_NONE;
    uint32_t pointer = operand(instruction, 0);
    uint32_t storage = storage_of(module, pointer);
    return !(operand(instruction, 1) & SpvMemoryAccessVolatileMask) &&
           (needs_no_descriptor(storage) ||
            (storage == SpvStorageClassUniform && is_uniform_buffer(module, decorations, pointer)));
}

static bool has_constant_indices(const Module *module, uint32_t pointer)
{
    PointerPath path;
    pointer_path(module, pointer, &path);
    for (uint32_t step = 0; step < path.step_count; step++)
        for (uint32_t i = 1, index; i < path.steps[step]->count; i++)
            if (!module_constant(module, path.steps[step]->operands[i], &index))
                return false;
    return true;
}

bool is_speculatable(const Module *module, const DecorationIndex *decorations, const Instruction *instruction)
{
    uint32_t opcode = instruction->opcode;
    bool divides_integers =
        opcode == SpvOpUDiv || opcode == SpvOpSDiv || (opcode >= SpvOpUMod && opcode <= SpvOpSMod);
    if (divides_integers || opcode == SpvOpArrayLength || opcode == SpvOpUnreachable ||
        !is_repeatable(module, decorations, instruction))
        return false;
    return opcode != SpvOpLoad || (needs_no_descriptor(storage_of(module, operand(instruction, 0))) &&
                                   has_constant_indices(module, operand(instruction, 0)));
}

bool is_basic_type(const Instruction *type)
{
    return type->opcode >= SpvOpTypeBool && type->opcode <= SpvOpTypeMatrix;
}
