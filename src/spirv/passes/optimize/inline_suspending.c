/* A call of a function that may suspend its shader is where the shader both returns and resumes. In a loop,
 * make_resumable() then needs a loop of its own, through which every variable is carried. So such functions
 * are inlined beforehand. Their variables stay, as a constant in place of one would set apart shaders that
 * end alike.
 */
#include "spirv/ir/flow.h"
#include "spirv/ir/hit_object_instructions.h"
#include "spirv/passes/optimize/optimize.h"
#include "spirv/passes/optimize/optimizer.h"

enum {
    /* Untuned. It may copy this many instructions, and as many as the shader has. */
    FREE_COPIES = 2048
};

static bool suspends(const Instruction *instruction, const IdMap *suspending)
{
    switch (instruction->opcode) {
    case SpvOpTraceRayKHR:
    case SpvOpExecuteCallableKHR:
    case SpvOpReportIntersectionKHR:
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpTerminateRayKHR:
    case SpvOpIgnoreIntersectionNV:
    case SpvOpTerminateRayNV:
        return true;
    case SpvOpFunctionCall:
        return id_map_word(suspending, operand(instruction, 0));
    default: {
        const HitInstruction *hit = find_hit_instruction(instruction->opcode);
        return traces_into_hit_object(hit) || executes_hit_object(hit);
    }
    }
}

/* Callees first. */
static WordList list_suspending(const Module *module)
{
    const WordList all =
        functions_callees_first(module, operand(module->sections[SECTION_ENTRY_POINTS].first, 1));
    WordList list = {0};
    IdMap suspending = {0};
    for (size_t i = 0; i < all.count; i++) {
        const Instruction *each = module_function(module, all.words[i])->header.first;
        while (each && !suspends(each, &suspending))
            each = function_next(each);
        if (each) {
            id_map_set_word(module->context, &suspending, all.words[i], true);
            word_list_append(module->context, &list, &all.words[i], 1);
        }
    }
    return list;
}

static void clean_up(Optimizer *optimizer, Function *function)
{
    simplify(optimizer, function, QUICKLY);
    if (!callee_of(optimizer, function)->is_entry_point)
        remove_dead_code(optimizer, function);
}

bool inline_suspending_functions(Module *module)
{
    Context *context = module->context;
    const WordList functions = list_suspending(module);
    if (functions.count < 2 || !context_ok(context))
        return true;
    Optimizer optimizer = open_optimizer(module);
    optimizer.copy_budget = FREE_COPIES + check_module(module);
    if (find_callees(&optimizer).count)
        inline_functions(&optimizer, &functions, clean_up);
    for (size_t i = 0; i < functions.count && context_ok(context); i++)
        if (module_function(module, functions.words[i]))
            close_continue_constructs(&optimizer, module_function(module, functions.words[i]));
    if (context->status != SPIRV_REFUSED)
        return true;
    context->status = SPIRV_LOWERED;
    context->result->error[0] = 0;
    return false;
}
