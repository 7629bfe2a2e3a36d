/* A ray query is too large to copy, and lower_queries gives it a state that outlasts its function. So one
 * that is live where a shader resumes stays where it is, and becomes an array, with an element for each run
 * of the shader that can be under way. */
#include "spirv/passes/make_resumable/routine.h"

static bool holds_queries(const Module *module, uint32_t variable)
{
    const Instruction *type = module_pointee_of(module, variable);
    while (type->opcode == SpvOpTypeArray && operand(type, 0) < type->result)
        type = module_definition(module, operand(type, 0));
    return type->opcode == SpvOpTypeRayQueryKHR;
}

static uint32_t declare_array_for(const ResumablePass *pass, uint32_t variable)
{
    Module *module = pass->module;
    uint32_t length = declare_uint(module, pass->suspension->level_count);
    uint32_t type = declare_global(module, SpvOpTypeArray, 0,
                                   OPERANDS(module_pointee_of(module, variable)->result, length));
    Function *function = module_definition(module, variable)->list->function;
    return function ? declare_local(module, function, type)
                    : declare_variable(module, SpvStorageClassPrivate, type);
}

static void index_by_level(const ResumablePass *pass, const IdMap *arrays, Instruction *user)
{
    Module *module = pass->module;
    for (uint32_t i = 0; i < user->count; i++) {
        uint32_t array = user->kinds[i] == OPERAND_ID ? id_map_word(arrays, user->operands[i]) : 0;
        if (!array)
            continue;
        const Cursor at = cursor_for_operand(module, user);
        uint32_t level =
            build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_UINT), &pass->suspension->level, 1);
        user->operands[i] = build_value(
            at, SpvOpAccessChain, module_definition(module, user->operands[i])->type, OPERANDS(array, level));
    }
}

void keep_queries_by_level(ResumablePass *pass)
{
    Module *module = pass->module;
    IdMap arrays = {0};
    for (size_t i = 0; i < pass->functions.count; i++) {
        Routine *routine = id_map_get(&pass->routines, pass->functions.words[i]);
        for (size_t k = routine ? routine->saved.count : 0; k--;) {
            uint32_t variable = routine->saved.words[k];
            if (!holds_queries(module, variable))
                continue;
            id_map_set_word(module->context, &arrays, variable, declare_array_for(pass, variable));
            routine->saved.words[k] = routine->saved.words[--routine->saved.count];
        }
    }
    for (Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        index_by_level(pass, &arrays, each);
}
