/* Removes each selection whose arms only compute a few values. Both arms then run, and its phis become
 * OpSelect. Drivers would do much the same, but only after they have spent time on every block. */
#include "spirv/passes/lower_queries/effects.h"
#include "spirv/passes/optimize/graph.h"

enum {
    /* Of both arms together. On an H200, 6 and 20 trace equally fast, and 20 compiles 1.6% sooner. */
    MAX_COST = 20,
    TOO_COSTLY = MAX_COST + 1,
};

/* The runtime reads these anew at each use. A variable's constant index may be out of bounds once a loop has
 * been unrolled. */
static bool reads_built_in_or_push_constant(const Module *module, const Instruction *instruction)
{
    if (instruction->opcode != SpvOpLoad && !is_access_chain(instruction))
        return false;
    const uint32_t storage = operand(module_type_of(module, operand(instruction, 0)), 0);
    return storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant;
}

/* Only what is defined for any operands may run in lanes that did not ask for it. */
static uint32_t cost_of(const Optimizer *optimizer, const Instruction *instruction)
{
    const uint32_t opcode = instruction->opcode;
    if ((opcode >= SpvOpVectorShuffle && opcode <= SpvOpCompositeInsert) || opcode == SpvOpBitcast)
        return 0;
    const bool is_cheap = (opcode >= SpvOpConvertSToF && opcode <= SpvOpBitCount) || opcode == SpvOpExtInst ||
                          reads_built_in_or_push_constant(optimizer->module, instruction);
    return is_cheap && is_speculatable(optimizer->module, &optimizer->decorations, instruction) ? 1
                                                                                                : TOO_COSTLY;
}

/* The block from which an arm enters the merge block, or NULL if it branches or costs too much on the way. */
static const Node *end_of_cheap_arm(const Graph *graph, const Node *header, uint32_t label, uint32_t *cost)
{
    const Node *from = header, *node = node_of(graph, label);
    while (node && node != header->merge) {
        if (node->position <= from->position || node->position > header->merge->position)
            return NULL;
        const Instruction *each = after_label(node->block);
        for (; each->opcode != SpvOpBranch; each = each->next)
            if ((*cost += cost_of(graph->optimizer, each)) > MAX_COST)
                return NULL;
        from = node;
        node = node_of(graph, operand(each, 0));
    }
    return node ? from : NULL;
}

static void move_arm_to_header(const Graph *graph, const Node *header, uint32_t label)
{
    const Cursor to = cursor_before(graph->optimizer->module, terminator_of(header)->previous);
    for (const Node *node = node_of(graph, label); node != header->merge;
         node = node_of(graph, operand(terminator_of(node), 0)))
        while (after_label(node->block)->opcode != SpvOpBranch)
            move_instruction(after_label(node->block), to);
}

static uint32_t value_from(const Instruction *phi, const Node *from)
{
    for (uint32_t i = 1; i < phi->count; i += 2)
        if (phi->operands[i] == label_of(from))
            return phi->operands[i - 1];
    return 0;
}

/* A phi with an undefined value tells the driver that a register is free. */
static bool can_select(const Module *module, const Instruction *phi)
{
    const uint32_t type = module_definition(module, phi->type)->opcode;
    return type >= SpvOpTypeBool &&
           type <= (module->version >= VERSION_1_4 ? SpvOpTypeVector : SpvOpTypeFloat) && phi->count == 4 &&
           module_definition(module, operand(phi, 0))->opcode != SpvOpUndef &&
           module_definition(module, operand(phi, 2))->opcode != SpvOpUndef;
}

static void flatten(const Graph *graph, const Node *header)
{
    Module *module = graph->optimizer->module;
    const Instruction *branch = terminator_of(header);
    if (branch->opcode != SpvOpBranchConditional || header->merge->continue_target ||
        (operand(branch->previous, 1) & SpvSelectionControlDontFlattenMask))
        return;
    uint32_t cost = 0;
    const Node *if_true = end_of_cheap_arm(graph, header, operand(branch, 1), &cost);
    const Node *if_false = end_of_cheap_arm(graph, header, operand(branch, 2), &cost);
    if (!if_true || !if_false)
        return;
    Instruction *first = after_label(header->merge->block);
    for (const Instruction *phi = first; phi->opcode == SpvOpPhi; phi = phi->next)
        if (!can_select(module, phi))
            return;
    move_arm_to_header(graph, header, operand(branch, 1));
    move_arm_to_header(graph, header, operand(branch, 2));
    for (Instruction *phi = first; phi->opcode == SpvOpPhi; phi = phi->next)
        instruction_rewrite(
            module, phi, SpvOpSelect,
            OPERANDS(operand(branch, 0), value_from(phi, if_true), value_from(phi, if_false)));
    set_branch(graph->optimizer, header->block, label_of(header->merge));
}

/* Inner ones come first, and may leave an outer one without branches. */
void flatten_selections(Optimizer *optimizer, Function *function)
{
    const Graph graph = build_graph(optimizer, function);
    for (uint32_t i = graph.count; i--;)
        if (graph.order[i]->merge && !graph.order[i]->continue_target)
            flatten(&graph, graph.order[i]);
}
