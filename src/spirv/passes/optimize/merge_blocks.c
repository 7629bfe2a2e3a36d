/* Joins each block with the one that it branches to, unless that has another predecessor or a part in a
 * construct. */
#include "spirv/passes/optimize/graph.h"

static bool can_join(const Node *node)
{
    const Node *from = node->predecessor_count == 1 ? node->predecessors[0] : NULL;
    return from && from->successor_count == 1 && !from->merge && from->position < node->position &&
           !node->is_merge && !node->is_continue_target;
}

static void append(Optimizer *optimizer, Block *to, const Block *block)
{
    instruction_remove(optimizer->module, to->instructions.last);
    for (Instruction *each = after_label(block), *next; each; each = next) {
        next = each->next;
        instruction_insert(&to->instructions, NULL, each);
        if (each->opcode == SpvOpPhi)
            turn_into_copy(optimizer, each, operand(each, 0));
    }
}

/* A label that is gone has the block that it is now part of as its note. */
void merge_blocks(Optimizer *optimizer, Function *function)
{
    const Graph graph = build_graph(optimizer, function);
    bool has_joined = false;
    for (uint32_t i = 1; i < graph.count && context_ok(optimizer->context); i++) {
        const Node *node = graph.order[i];
        if (!can_join(node))
            continue;
        Block *to = note_of(optimizer, label_of(node->predecessors[0]));
        to = to ? to : node->predecessors[0]->block;
        set_note(optimizer, label_of(node), to);
        append(optimizer, to, node->block);
        has_joined = true;
    }
    if (!has_joined)
        keep_graph(&graph);
    if (!has_joined || !context_ok(optimizer->context))
        return;
    for (Block *block = function->first_block; block; block = block->next) {
        for (; block->next && note_of(optimizer, block_label(block->next)); block->next = block->next->next)
            id_map_set(optimizer->context, &optimizer->module->definitions, block_label(block->next), NULL);
        function->last_block = block;
        for (Instruction *phi = after_label(block); phi->opcode == SpvOpPhi; phi = phi->next)
            for (uint32_t i = 1; i < phi->count; i += 2)
                if (note_of(optimizer, phi->operands[i]))
                    phi->operands[i] = block_label(note_of(optimizer, phi->operands[i]));
    }
}
