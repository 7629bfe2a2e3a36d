#include "spirv/passes/lower_ray_stage/stage.h"

static bool is_incoming(uint32_t storage)
{
    return storage == SpvStorageClassIncomingRayPayloadKHR ||
           storage == SpvStorageClassIncomingCallableDataKHR;
}

static bool becomes_private(uint32_t storage)
{
    return is_incoming(storage) || storage == SpvStorageClassRayPayloadKHR ||
           storage == SpvStorageClassCallableDataKHR || storage == SpvStorageClassHitAttributeKHR ||
           storage == SpvStorageClassHitObjectAttributeNV || storage == STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE ||
           storage == SpvStorageClassInput;
}

static IdMap find_passed_variables(const Module *module)
{
    IdMap passed = {0};
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        if (each->opcode == SpvOpTraceRayKHR || each->opcode == SpvOpExecuteCallableKHR)
            id_map_set_word(module->context, &passed, operand(each, each->count - 1u), true);
    return passed;
}

/* HitTNV is an alias of RayTmaxKHR, so it gets that meaning even in an intersection shader, where it is
 * invalid. */
static uint32_t built_in_of(const Instruction *decoration)
{
    return operand(decoration, 2) == SpvBuiltInHitTNV ? SpvBuiltInRayTmaxKHR : operand(decoration, 2);
}

/* SAPIEN declares two incoming payloads, which is invalid. The one that it passes to its traces is outgoing.
 */
static void note_variable(StagePass *pass, const IdMap *passed, const Instruction *variable)
{
    uint32_t storage = operand(variable, 0);
    if (is_incoming(storage) && (!pass->incoming || id_map_word(passed, pass->incoming)))
        pass->incoming = variable->result;
    if (storage == SpvStorageClassHitAttributeKHR)
        pass->attributes = variable->result;
    if (storage != SpvStorageClassInput)
        return;
    const Instruction *built_in = find_decoration(&pass->decorations, variable->result, SpvDecorationBuiltIn);
    if (built_in)
        word_list_append(pass->module->context, &pass->built_ins,
                         OPERANDS(variable->result, built_in_of(built_in)));
    else
        context_refuse(pass->module->context, "it has an input that is no built-in");
}

static void drop_decorations(StagePass *pass, const Instruction *variable)
{
    Module *module = pass->module;
    for (const Decoration *each = decorations_of(&pass->decorations, variable->result); each;
         each = each->next)
        if (decoration_kind(each->instruction) != SpvDecorationAliasedPointer &&
            decoration_kind(each->instruction) != SpvDecorationRestrictPointer)
            instruction_remove(module, each->instruction);
}

void make_interface_private(StagePass *pass)
{
    Module *module = pass->module;
    const IdMap passed = find_passed_variables(module);
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        if ((each->opcode != SpvOpVariable && each->opcode != SpvOpTypePointer) ||
            !becomes_private(operand(each, 0)))
            continue;
        if (each->opcode == SpvOpVariable) {
            note_variable(pass, &passed, each);
            drop_decorations(pass, each);
        }
        each->operands[0] = SpvStorageClassPrivate;
    }
}
