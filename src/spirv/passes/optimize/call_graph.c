/* Takes the functions through inlining, in an order in which no work is done twice. */
#include "spirv/ir/flow.h"
#include "spirv/passes/optimize/optimizer.h"

static void inline_into(Optimizer *optimizer, Function *function)
{
    callee_of(optimizer, function)->has_inlined = true;
    inline_calls(optimizer, function);
    merge_blocks(optimizer, function); /* first, as that leaves few blocks for the other passes */
    repair_uses(optimizer, function);
}

/* Only a parameter can say that its memory is restricted, coherent or volatile. */
static bool has_plain_parameters(const Optimizer *optimizer, const Function *function)
{
    static const uint32_t kinds[] = {SpvDecorationRestrict, SpvDecorationRestrictPointer,
                                     SpvDecorationCoherent, SpvDecorationVolatile, SpvDecorationNonUniform};
    for (const Instruction *each = function->header.first->next; each; each = each->next)
        for (size_t i = 0; i < LENGTH_OF(kinds); i++)
            if (find_decoration(&optimizer->decorations, each->result, kinds[i]))
                return false;
    return true;
}

static WordList list_roots(const Optimizer *optimizer)
{
    const Module *module = optimizer->module;
    WordList roots = {0};
    for (const Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        word_list_append(optimizer->context, &roots, OPERANDS(operand(each, 1)));
    for (size_t i = 0; i < optimizer->exports.count; i++)
        word_list_append(optimizer->context, &roots, &optimizer->exports.words[i],
                         module_function(module, optimizer->exports.words[i]) != NULL);
    return roots;
}

WordList keep_reached_functions(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    WordList kept = {0};
    begin_pass(optimizer);
    const WordList roots = list_roots(optimizer);
    for (size_t root = 0; root < roots.count; root++) {
        if (note_of(optimizer, roots.words[root]))
            continue;
        const WordList reached = functions_callees_first(module, roots.words[root]);
        for (size_t i = 0; i < reached.count; i++) {
            word_list_append(optimizer->context, &kept, &reached.words[i],
                             !note_of(optimizer, reached.words[i]));
            set_note(optimizer, reached.words[i], optimizer);
        }
    }
    for (Function **link = &module->first_function; *link && context_ok(optimizer->context);) {
        Function *function = *link;
        if (note_of(optimizer, function->header.first->result)) {
            module->last_function = function;
            link = &function->next;
            continue;
        }
        for (const Instruction *each = function->header.first; each; each = function_next(each))
            id_map_set(optimizer->context, &module->definitions, each->result, NULL);
        *link = function->next;
    }
    return kept;
}

static void count_calls(Optimizer *optimizer, const WordList *functions)
{
    const Module *module = optimizer->module;
    Callee *callees = context_allocate(optimizer->context, functions->count * sizeof *callees);
    for (size_t i = 0; callees && i < functions->count; i++)
        id_map_set(optimizer->context, &optimizer->callees, functions->words[i], &callees[i]);
    const WordList roots = list_roots(optimizer);
    if (!context_ok(optimizer->context))
        return;
    for (size_t i = 0; i < roots.count; i++)
        *callee_of(optimizer, module_function(module, roots.words[i])) =
            (Callee){.call_count = is_exported(optimizer, roots.words[i]) ? 2 : 1, .is_entry_point = true};
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        if (each->opcode == SpvOpFunctionCall)
            callee_of(optimizer, module_function(module, operand(each, 0)))->call_count++;
}

WordList find_callees(Optimizer *optimizer)
{
    const WordList functions = keep_reached_functions(optimizer);
    count_calls(optimizer, &functions);
    return context_ok(optimizer->context) ? functions : (WordList){0};
}

/* A function with several calls is finished before it is copied. One with a single call is finished as a part
 * of its caller, unless it had to stay. */
void inline_functions(Optimizer *optimizer, const WordList *functions, FunctionPass *finish)
{
    for (size_t i = 0; i < functions->count && context_ok(optimizer->context); i++) {
        Function *function = module_function(optimizer->module, functions->words[i]);
        Callee *callee = callee_of(optimizer, function);
        if (callee->is_entry_point)
            continue;
        callee->can_be_inlined =
            has_plain_parameters(optimizer, function) && unify_returns(optimizer, function);
        if (callee->call_count > 1) {
            inline_into(optimizer, function);
            finish(optimizer, function);
        }
    }
    for (size_t i = functions->count; i-- && context_ok(optimizer->context);) {
        Function *function = module_function(optimizer->module, functions->words[i]);
        if (!function->first_block || callee_of(optimizer, function)->has_inlined)
            continue;
        inline_into(optimizer, function);
        finish(optimizer, function);
    }
    keep_reached_functions(optimizer);
}
