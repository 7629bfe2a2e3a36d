/* Removes the types, constants and variables that no function uses, and the names and decorations of all that
 * is gone. */
#include "spirv/passes/optimize/optimizer.h"

static void want(Optimizer *optimizer, uint32_t id)
{
    if (!id || note_of(optimizer, id))
        return;
    const InstructionList *list = module_definition(optimizer->module, id)->list;
    if (!list || list->function)
        return;
    set_note(optimizer, id, optimizer);
    push(optimizer, id);
}

static void want_operands(Optimizer *optimizer, const Instruction *instruction)
{
    want(optimizer, instruction->type);
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->kinds[i] == OPERAND_ID)
            want(optimizer, instruction->operands[i]);
    for (const Decoration *each = decorations_of(&optimizer->decorations, instruction->result);
         each && instruction->result; each = each->next)
        want_operands(optimizer, each->instruction);
}

static bool is_defined(const Module *module, uint32_t id)
{
    return module_definition(module, id)->result == id;
}

/* Which inputs and outputs a stage has matters to its neighbours, and the workgroup's size counts unused.
 * So does any specialization constant of a library. */
static bool is_always_kept(const Optimizer *optimizer, const Instruction *global)
{
    if (is_exported(optimizer, global->result) ||
        (optimizer->exports.count && global->opcode == SpvOpSpecConstant))
        return true;
    if (global->opcode != SpvOpVariable)
        return global->type && find_decoration(&optimizer->decorations, global->result, SpvDecorationBuiltIn);
    return operand(global, 0) == SpvStorageClassInput || operand(global, 0) == SpvStorageClassOutput;
}

static void trim_interface(Optimizer *optimizer, Instruction *entry)
{
    uint16_t count = 2;
    for (uint32_t i = count; i < entry->count; i++)
        if (entry->kinds[i] != OPERAND_ID || note_of(optimizer, entry->operands[i]))
            entry->operands[count++] = entry->operands[i];
    entry->count = count;
}

void remove_dead_globals(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    InstructionList *sections = module->sections;
    if (!begin_pass(optimizer))
        return;
    for (const Function *function = module->first_function; function; function = function->next)
        for (const Instruction *each = function->header.first; each; each = function_next(each))
            want_operands(optimizer, each);
    for (const Instruction *each = sections[SECTION_MODES].first; each; each = each->next)
        want_operands(optimizer, each);
    for (const Instruction *each = sections[SECTION_GLOBALS].first; each; each = each->next)
        if (is_always_kept(optimizer, each))
            want(optimizer, each->result);
    while (optimizer->stack.count && context_ok(optimizer->context))
        want_operands(optimizer, module_definition(module, optimizer->stack.words[--optimizer->stack.count]));

    for (Section section = SECTION_BASICS; section <= SECTION_GLOBALS; section++)
        for (Instruction *each = sections[section].first; each; each = each->next)
            if (!note_of(optimizer, each->result ? each->result : operand(each, 0)))
                instruction_remove(module, each);
    for (Section section = SECTION_NAMES; section <= SECTION_DECORATIONS; section++)
        for (Instruction *each = sections[section].first; each; each = each->next)
            if (section != SECTION_PROCESSES && !is_defined(module, operand(each, 0)))
                instruction_remove(module, each);
    for (Instruction *each = sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        if (each->opcode == SpvOpEntryPoint)
            trim_interface(optimizer, each);
}
