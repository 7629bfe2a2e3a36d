#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"
#include "spirv/passes/passes.h"

static bool is_arithmetic(uint32_t opcode)
{
    return opcode == SpvOpExtInst || (opcode >= SpvOpConvertFToU && opcode <= SpvOpFConvert) ||
           (opcode >= SpvOpFNegate && opcode <= SpvOpDot) || (opcode >= SpvOpIsNan && opcode <= SpvOpIsInf) ||
           (opcode >= SpvOpFOrdEqual && opcode <= SpvOpFUnordGreaterThanEqual);
}

static uint32_t scalar_type_of(const Module *module, uint32_t value)
{
    const Instruction *type = module_type_of(module, value);
    if (type->opcode == SpvOpTypeMatrix)
        type = module_definition(module, operand(type, 0));
    return type->opcode == SpvOpTypeVector ? operand(type, 0) : type->result;
}

static void apply_default(Module *module, uint32_t type, uint32_t flags)
{
    const DecorationIndex decorations = index_decorations(module);
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        if (is_arithmetic(each->opcode) &&
            (scalar_type_of(module, each->result) == type ||
             scalar_type_of(module, operand(each, 0)) == type) &&
            !find_decoration(&decorations, each->result, SpvDecorationFPFastMathMode))
            build_decoration(module, SpvOpDecorate,
                             OPERANDS(each->result, SpvDecorationFPFastMathMode, flags));
}

void spell_out_fast_math(Module *module)
{
    IdMap is_done = {0}; /* by type */
    for (const Instruction *each = module->sections[SECTION_MODES].first; each; each = each->next) {
        uint32_t type = operand(each, 2), flags = 0;
        if (operand(each, 1) != EXECUTION_MODE_FP_FAST_MATH_DEFAULT || id_map_word(&is_done, type) ||
            module_definition(module, type)->opcode != SpvOpTypeFloat ||
            !module_constant(module, operand(each, 3), &flags))
            continue;
        id_map_set_word(module->context, &is_done, type, true);
        apply_default(module, type, flags);
    }
}
