/* Keeps the instructions that have an effect, and what they use. A store to a local variable has none, unless
 * something else that is kept uses the variable. */
#include "spirv/ir/flow.h"
#include "spirv/passes/optimize/optimizer.h"

/* The note of a local variable that is not known to be live. */
typedef struct Store {
    struct Store *next;
    Instruction *instruction;
} Store;

/* NULL unless it is a plain store to a local variable. */
static const Instruction *local_stored_by(const Optimizer *optimizer, const Instruction *instruction)
{
    if (instruction->opcode != SpvOpStore || !is_plain_access(instruction, 0))
        return NULL;
    const Instruction *root = pointer_root(optimizer->module, operand(instruction, 0));
    return root->opcode == SpvOpVariable && operand(root, 0) == SpvStorageClassFunction ? root : NULL;
}

/* What is live is marked. The stack has those whose operands are still to be. */
static void want_operands(Optimizer *optimizer, const Function *function, const Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++) {
        Instruction *definition = instruction->kinds[i] == OPERAND_ID
                                      ? id_map_get(&optimizer->module->definitions, instruction->operands[i])
                                      : NULL;
        if (definition && !definition->is_marked && definition->list && definition->list->block &&
            definition->list->function == function) {
            definition->is_marked = true;
            push(optimizer, instruction->operands[i]);
        }
    }
}

static void want(Optimizer *optimizer, const Function *function, Instruction *instruction)
{
    instruction->is_marked = true;
    want_operands(optimizer, function, instruction);
}

static void want_all_that_is_used(Optimizer *optimizer, const Function *function)
{
    while (optimizer->stack.count && context_ok(optimizer->context)) {
        const Instruction *each =
            module_definition(optimizer->module, optimizer->stack.words[--optimizer->stack.count]);
        want_operands(optimizer, function, each);
        for (const Store *store = each->opcode == SpvOpVariable ? note_of(optimizer, each->result) : NULL;
             store; store = store->next)
            want(optimizer, function, store->instruction);
    }
}

void remove_dead_code(Optimizer *optimizer, Function *function)
{
    if (!begin_pass(optimizer))
        return;
    Instruction *first = function->first_block->instructions.first;
    for (Instruction *each = first; each; each = function_next(each)) {
        const Instruction *local = local_stored_by(optimizer, each);
        if (local && !local->is_marked) {
            Store *store = allocate_scratch(optimizer, 1, sizeof *store);
            if (store)
                *store = (Store){note_of(optimizer, local->result), each};
            set_note(optimizer, local->result, store);
        } else if (!each->is_marked && (!each->type || has_effect(optimizer, each))) {
            want(optimizer, function, each);
            want_all_that_is_used(optimizer, function);
        }
    }
    for (Instruction *each = first; each && context_ok(optimizer->context); each = function_next(each)) {
        if (!each->is_marked)
            instruction_remove(optimizer->module, each);
        each->is_marked = false;
    }
}
