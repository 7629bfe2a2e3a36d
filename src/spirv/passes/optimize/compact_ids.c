/* Numbers the ids anew. Most are gone, and drivers size their tables by the bound. */
#include "spirv/passes/optimize/optimizer.h"

typedef struct Numbering {
    uint32_t *new_ids;
    uint32_t old_bound, bound;
} Numbering;

static void renumber(Numbering *numbering, uint32_t *id)
{
    if (!*id || *id >= numbering->old_bound)
        return;
    if (!numbering->new_ids[*id])
        numbering->new_ids[*id] = numbering->bound++;
    *id = numbering->new_ids[*id];
}

static void renumber_list(Numbering *numbering, const InstructionList *list)
{
    for (Instruction *each = list->first; each; each = each->next) {
        renumber(numbering, &each->type);
        renumber(numbering, &each->result);
        for (uint32_t i = 0; i < each->count; i++)
            if (each->kinds[i] == OPERAND_ID)
                renumber(numbering, &each->operands[i]);
    }
}

void compact_ids(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    if (!begin_pass(optimizer))
        return;
    Numbering numbering = {allocate_scratch(optimizer, module->bound, sizeof(uint32_t)), module->bound, 1};
    if (!numbering.new_ids)
        return;
    for (Section section = 0; section < SECTION_COUNT; section++)
        renumber_list(&numbering, &module->sections[section]);
    for (const Function *function = module->first_function; function; function = function->next) {
        renumber_list(&numbering, &function->header);
        for (const Block *block = function->first_block; block; block = block->next)
            renumber_list(&numbering, &block->instructions);
    }
    module->bound = numbering.bound;
    if (module->bound > MAX_ID_BOUND)
        context_refuse(module->context, "the optimized module needs more than %d ids", MAX_ID_BOUND);
}
