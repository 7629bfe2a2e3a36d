/* Tells shadow rays from the others by their flags, which shaders often keep in a variable. */
#include "spirv/passes/lower_ray_stage/stage.h"

enum {
    MAX_DEPTH = 8, /* untuned: each step can double the work */
    UNKNOWN_VALUE = MAX_ID_BOUND + 1
};

/* By variable: the only value that it is ever given, or UNKNOWN_VALUE. */
static IdMap find_stored_values(const Module *module)
{
    IdMap values = {0};
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each)) {
        for (uint32_t i = 0; i < each->count && each->opcode != SpvOpLoad; i++) {
            const Instruction *variable = module_definition(module, each->operands[i]);
            if (each->kinds[i] != OPERAND_ID || variable->opcode != SpvOpVariable)
                continue;
            bool is_own = operand(variable, 0) == SpvStorageClassFunction ||
                          operand(variable, 0) == SpvStorageClassPrivate;
            bool is_first = each->opcode == SpvOpStore && !operand(variable, 1) &&
                            !id_map_word(&values, variable->result);
            id_map_set_word(module->context, &values, variable->result,
                            is_own && is_first ? operand(each, 1) : UNKNOWN_VALUE);
        }
    }
    return values;
}

static uint32_t bits_known_to_be_set(const Module *module, const IdMap *stored, uint32_t id, uint32_t depth)
{
    uint32_t bits = 0;
    if (module_constant(module, id, &bits))
        return bits;
    const Instruction *value = module_definition(module, id);
    uint32_t first = operand(value, 0);
    switch (depth < MAX_DEPTH ? value->opcode : SpvOpNop) {
    case SpvOpBitwiseOr:
        return bits_known_to_be_set(module, stored, first, depth + 1) |
               bits_known_to_be_set(module, stored, operand(value, 1), depth + 1);
    case SpvOpBitcast:
    case SpvOpCopyObject:
        return bits_known_to_be_set(module, stored, first, depth + 1);
    case SpvOpLoad:
        return bits_known_to_be_set(module, stored, id_map_word(stored, first), depth + 1);
    default:
        return 0;
    }
}

bool may_run_closest_hit(const Module *module)
{
    const IdMap stored = find_stored_values(module);
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        if (each->opcode == SpvOpTraceRayKHR && !(bits_known_to_be_set(module, &stored, operand(each, 1), 0) &
                                                  SpvRayFlagsSkipClosestHitShaderKHRMask))
            return true;
    return false;
}
