/* Finds what is known of the flags of a shader's traces, which it often keeps in a variable. */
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

static RayFlags either_of(RayFlags a, RayFlags b)
{
    return (RayFlags){a.maybe_set | b.maybe_set, a.maybe_clear | b.maybe_clear};
}

static RayFlags bits_of(const Module *module, const IdMap *stored, uint32_t id, uint32_t depth)
{
    uint32_t bits = 0;
    if (module_constant(module, id, &bits))
        return (RayFlags){bits, ~bits};
    const Instruction *value = module_definition(module, id);
    uint32_t first = operand(value, 0);
    switch (depth < MAX_DEPTH ? value->opcode : SpvOpNop) {
    case SpvOpBitwiseOr: {
        const RayFlags a = bits_of(module, stored, first, depth + 1);
        const RayFlags b = bits_of(module, stored, operand(value, 1), depth + 1);
        return (RayFlags){a.maybe_set | b.maybe_set, a.maybe_clear & b.maybe_clear};
    }
    case SpvOpSelect:
        return either_of(bits_of(module, stored, operand(value, 1), depth + 1),
                         bits_of(module, stored, operand(value, 2), depth + 1));
    case SpvOpBitcast:
    case SpvOpCopyObject:
        return bits_of(module, stored, first, depth + 1);
    case SpvOpLoad:
        return bits_of(module, stored, id_map_word(stored, first), depth + 1);
    default:
        return (RayFlags){UINT32_MAX, UINT32_MAX};
    }
}

RayFlags find_ray_flags(const Module *module)
{
    const IdMap stored = find_stored_values(module);
    RayFlags flags = {0};
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each)) {
        const HitInstruction *hit = find_hit_instruction(each->opcode);
        if (each->opcode == SpvOpTraceRayKHR || traces_into_hit_object(hit))
            flags = either_of(flags, bits_of(module, &stored, operand(each, TRACE_FLAGS + (hit != NULL)), 0));
        if (executes_hit_object(hit)) /* which may be of any ray */
            flags.maybe_clear = UINT32_MAX;
    }
    return flags;
}
