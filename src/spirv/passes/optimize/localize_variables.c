/* Makes a Private variable local if only an entry point uses it, as that runs once. A table of constants
 * stays, since a driver might fill a local one in each invocation. */
#include "spirv/ir/flow.h"
#include "spirv/passes/optimize/optimizer.h"

typedef struct Candidate {
    Function *user;
    bool stays;
} Candidate;

/* A pointer's note is its variable's Candidate. */
static void note_uses(Optimizer *optimizer, Function *function)
{
    const Callee *callee = callee_of(optimizer, function);
    const bool runs_once = callee->is_entry_point && callee->call_count == 1;
    for (const Instruction *each = function->header.first; each; each = function_next(each)) {
        for (uint32_t i = 0; i < each->count; i++) {
            Candidate *candidate =
                each->kinds[i] == OPERAND_ID ? note_of(optimizer, each->operands[i]) : NULL;
            if (!candidate)
                continue;
            const bool derives = i == 0 && derives_pointer(each);
            candidate->stays |= !runs_once || (candidate->user && candidate->user != function) ||
                                (!derives && !is_plain_access(each, i));
            candidate->user = function;
            if (derives)
                set_note(optimizer, each->result, candidate);
        }
    }
}

static void localize(Optimizer *optimizer, Instruction *pointer, Function *function)
{
    Module *module = optimizer->module;
    pointer->type = declare_local_pointer(optimizer, module_pointee_of(module, pointer->result)->result);
    if (pointer->opcode != SpvOpVariable)
        return;
    pointer->operands[0] = SpvStorageClassFunction;
    move_instruction(pointer, cursor_after(module, function->first_block->instructions.first));
}

void localize_variables(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    if (!begin_pass(optimizer))
        return;
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (each->opcode == SpvOpVariable && operand(each, 0) == SpvStorageClassPrivate &&
            !is_exported(optimizer, each->result) &&
            (each->count == 1 || !is_aggregate(module, module_pointee_of(module, each->result)->result)))
            set_note(optimizer, each->result, allocate_scratch(optimizer, 1, sizeof(Candidate)));
    for (Function *function = module->first_function; function; function = function->next)
        note_uses(optimizer, function);
    for (size_t i = 0; i < optimizer->noted.count && context_ok(optimizer->context); i++) {
        const Candidate *candidate = note_of(optimizer, optimizer->noted.words[i]);
        if (candidate->user && !candidate->stays)
            localize(optimizer, id_map_get(&module->definitions, optimizer->noted.words[i]), candidate->user);
    }
}
