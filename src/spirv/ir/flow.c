#include "spirv/ir/flow.h"

/* Debug information may follow it. */
static const Instruction *terminator_of(const Block *block)
{
    const Instruction *last = block->instructions.last;
    while (last->opcode == SpvOpLine || last->opcode == SpvOpNoLine || last->opcode == SpvOpExtInst)
        last = last->previous;
    return last;
}

/* A word that the grammar cannot place counts if it could be a label, so no edge is missed. */
Block *block_next_successor(const Module *module, const Block *block, uint32_t *position)
{
    const Instruction *terminator = terminator_of(block);
    while (*position < terminator->count) {
        uint32_t i = (*position)++;
        const Instruction *label = module_definition(module, terminator->operands[i]);
        if (terminator->kinds[i] != OPERAND_LITERAL && label->opcode == SpvOpLabel &&
            label->list->function == block->instructions.function && label->list->block)
            return label->list->block;
    }
    return NULL;
}

bool derives_pointer(const Instruction *instruction)
{
    return instruction->opcode == SpvOpAccessChain || instruction->opcode == SpvOpInBoundsAccessChain ||
           (instruction->opcode == SpvOpCopyObject && instruction->count == 1);
}

void pointer_path(const Module *module, uint32_t pointer, PointerPath *path)
{
    path->root = module_definition(module, pointer);
    for (path->step_count = 0; derives_pointer(path->root); path->step_count++) {
        if (path->step_count == MAX_POINTER_STEPS) {
            context_refuse(module->context,
                           "%%%u is more than %d access chains and copies away from a variable", pointer,
                           MAX_POINTER_STEPS);
            return;
        }
        path->steps[path->step_count] = path->root;
        path->root = module_definition(module, operand(path->root, 0));
    }
}

const Instruction *pointer_root(const Module *module, uint32_t pointer)
{
    PointerPath path;
    pointer_path(module, pointer, &path);
    return path.root;
}
