#include "spirv/passes/uniformity.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/flow.h"

bool indexes_descriptors_uniformly(const Module *module, const DecorationIndex *decorations,
                                   const Instruction *chain)
{
    if (!derives_pointer(chain) || chain->count < 2)
        return false;
    const Instruction *base = module_definition(module, operand(chain, 0));
    const uint32_t type = module_pointee_of(module, base->result)->opcode,
                   storage = operand(module_type_of(module, base->result), 0);
    return (base->opcode == SpvOpVariable || storage == SpvStorageClassUniformConstant) &&
           is_shared_by_declaration(storage) && (type == SpvOpTypeArray || type == SpvOpTypeRuntimeArray) &&
           !module_constant(module, operand(chain, 1), &(uint32_t){0}) &&
           !find_decoration(decorations, chain->result, SpvDecorationNonUniform);
}

/* An image, a sampler, or a pointer to one of those or into a buffer that has a descriptor. */
static bool leads_to_descriptor(const Instruction *type)
{
    if (!is_pointer_type(type->opcode))
        return type->opcode >= SpvOpTypeImage && type->opcode <= SpvOpTypeSampledImage;
    const uint32_t storage = operand(type, 0);
    return storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
           storage == SpvStorageClassStorageBuffer;
}

/* What cannot be followed to its binding, such as a parameter, may have been chosen in any way. */
static bool may_need_uniformity(const Module *module, const DecorationIndex *decorations, uint32_t id,
                                uint32_t *steps)
{
    const Instruction *source = module_definition(module, id);
    if (source->opcode == SpvOpVariable)
        return !leads_to_descriptor(module_type_of(module, id));
    const bool is_sampled = source->opcode == SpvOpSampledImage;
    const bool can_follow = is_sampled || derives_pointer(source) || source->opcode == SpvOpLoad ||
                            source->opcode == SpvOpImage || source->opcode == OP_RAW_ACCESS_CHAIN;
    return !can_follow || ++*steps > MAX_POINTER_STEPS ||
           indexes_descriptors_uniformly(module, decorations, source) ||
           may_need_uniformity(module, decorations, operand(source, 0), steps) ||
           (is_sampled && may_need_uniformity(module, decorations, operand(source, 1), steps));
}

bool uses_uniform_descriptor(const Module *module, const DecorationIndex *decorations,
                             const Instruction *instruction)
{
    if (instruction->opcode == SpvOpSampledImage)
        return may_need_uniformity(module, decorations, instruction->result, &(uint32_t){0});
    return instruction->count && instruction->kinds[0] == OPERAND_ID &&
           leads_to_descriptor(module_type_of(module, operand(instruction, 0))) &&
           (indexes_descriptors_uniformly(module, decorations, instruction) ||
            may_need_uniformity(module, decorations, operand(instruction, 0), &(uint32_t){0}));
}
