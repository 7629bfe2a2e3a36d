/* One walk through a function, in which each instruction finds its operands simplified already. It removes
 * copies and trivial phis, folds, and numbers values. It skips the blocks that folded branches have cut off.
 */
#include "spirv/passes/optimize/graph.h"

enum {
    /* Untuned. A loop's phi shows itself trivial only after the walk, and what uses it needs another. */
    MAX_WALKS = 4,
};

typedef struct Simplifier {
    Graph graph;
    Optimizer *optimizer;
    uint32_t position;            /* that the walk has come to */
    const Node **only_successors; /* by position: NULL if any may follow */
    ValueTable *values;           /* NULL unless it numbers them */
    bool has_changed_branch;
} Simplifier;

/* A node is marked once the walk has found that it can run. */
static bool can_be_taken(const Simplifier *simplifier, const Node *from, const Node *to)
{
    const Node *only = simplifier->only_successors[from->position];
    const bool is_ahead = from->position >= simplifier->position;
    return is_ahead ? from->is_reached : from->mark && (!only || only == to);
}

/* Where one value is undefined, another stands for it only if it is constant. A computed one may not dominate
 * the phi, and would stay live where the shader has said that it is not. */
static uint32_t fold_phi(const Simplifier *simplifier, const Node *node, const Instruction *phi)
{
    const Module *module = simplifier->optimizer->module;
    uint32_t value = 0, undefined = 0;
    for (uint32_t i = 0; i < node->predecessor_count; i++) {
        const uint32_t each = operand(phi, 2 * i);
        if (each == phi->result || each == value || !can_be_taken(simplifier, node->predecessors[i], node))
            continue;
        if (module_definition(module, each)->opcode == SpvOpUndef)
            undefined = each;
        else if (value)
            return 0;
        else
            value = each;
    }
    if (value && undefined)
        return is_constant(module_definition(module, value)) ? value : 0;
    return value ? value : undefined;
}

static uint32_t fold(const Simplifier *simplifier, const Node *node, Instruction *instruction)
{
    switch (instruction->opcode) {
    case SpvOpCopyObject:
        return operand(instruction, 0);
    case SpvOpUndef:
        return declare_undefined(simplifier->optimizer, instruction->type);
    case SpvOpPhi:
        return fold_phi(simplifier, node, instruction);
    case SpvOpVectorShuffle:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
        return fold_composite(simplifier->optimizer, instruction);
    default:
        return fold_scalar(simplifier->optimizer, instruction);
    }
}

static void simplify_block(Simplifier *simplifier, const Node *node)
{
    Optimizer *optimizer = simplifier->optimizer;
    for (Instruction *each = after_label(node->block); each; each = each->next) {
        update_operands(optimizer, each);
        uint32_t value =
            each->type && !is_non_uniform(optimizer, each->result) ? fold(simplifier, node, each) : 0;
        value = value || !simplifier->values ? value : find_equal(simplifier->values, node, each);
        if (value)
            replace_instruction(optimizer, each, value);
    }
    const Instruction *branch = terminator_of(node), before = *branch;
    simplifier->only_successors[node->position] = fold_branch(&simplifier->graph, node);
    simplifier->has_changed_branch |= branch->opcode != before.opcode || branch->count != before.count ||
                                      branch->previous != before.previous;
}

/* Returns whether it has removed any. */
static bool revisit_phis(const Simplifier *simplifier, const Node *header, bool may_remove)
{
    Optimizer *optimizer = simplifier->optimizer;
    bool has_removed = false;
    for (Instruction *phi = after_label(header->block); phi->opcode == SpvOpPhi; phi = phi->next) {
        update_operands(optimizer, phi);
        const uint32_t value =
            may_remove && !is_non_uniform(optimizer, phi->result) ? fold_phi(simplifier, header, phi) : 0;
        if (value)
            replace_instruction(optimizer, phi, value);
        has_removed |= value != 0;
    }
    return has_removed;
}

/* Returns whether another is needed. */
static bool walk(Optimizer *optimizer, Function *function, ValueTable *values, bool is_last)
{
    Simplifier simplifier = {
        .graph = build_graph(optimizer, function), .optimizer = optimizer, .values = values};
    const Graph *graph = &simplifier.graph;
    simplifier.only_successors = allocate_scratch(optimizer, graph->count, sizeof(Node *));
    for (uint32_t i = 0; i < graph->count && context_ok(optimizer->context); i++) {
        Node *node = graph->order[i];
        node->mark = i == 0;
        for (uint32_t j = 0; j < node->predecessor_count && node->predecessors[j]->position < i; j++)
            node->mark |= can_be_taken(&simplifier, node->predecessors[j], node);
        if (node->mark)
            simplify_block(&simplifier, node);
        simplifier.position++;
    }
    bool has_removed = false;
    for (uint32_t i = graph->count; i-- && context_ok(optimizer->context);)
        if (graph->order[i]->continue_target && graph->order[i]->mark)
            has_removed |= revisit_phis(&simplifier, graph->order[i], !is_last);
    if (simplifier.has_changed_branch)
        simplifier.graph = build_graph(optimizer, function); /* to drop what has been skipped */
    keep_graph(graph);
    return has_removed;
}

void simplify(Optimizer *optimizer, Function *function, Effort effort)
{
    if (effort == QUICKLY) {
        walk(optimizer, function, NULL, true);
        return;
    }
    for (uint32_t count = 1;
         walk(optimizer, function, &(ValueTable){.optimizer = optimizer}, count == MAX_WALKS);)
        count++;
}
