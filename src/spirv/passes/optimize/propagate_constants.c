/* Finds the phis of loops that are constant, by assuming so until that is disproved, as in Wegman and Zadeck
 * 1991, "Constant Propagation with Conditional Branches". simplify() does the rest.
 *
 * The note of a value is the constant or OpUndef that it seems to be. */
#include "spirv/passes/integers.h"
#include "spirv/passes/optimize/graph.h"

enum {
    /* Untuned. Each round disproves at least one phi, and usually all that it ever will. */
    MAX_ROUNDS = 8,
    MAX_OPERANDS = 4,
};

/* NULL if it varies. */
static Instruction *value_of(const Optimizer *optimizer, uint32_t id)
{
    Instruction *definition = id_map_get(&optimizer->module->definitions, id);
    return definition && (is_constant(definition) || definition->opcode == SpvOpUndef)
               ? definition
               : note_of(optimizer, id);
}

static Instruction *meet(Instruction *a, Instruction *b)
{
    if (!a || !b)
        return NULL;
    return a->opcode == SpvOpUndef ? b : (b->opcode == SpvOpUndef || a == b ? a : NULL);
}

/* A node's mark is the last round in which it could run. */
static bool can_be_taken(const Optimizer *optimizer, const Node *from, const Node *to, uint32_t round)
{
    const Instruction *branch = terminator_of(from);
    if (from->mark != round || branch->opcode != SpvOpBranchConditional)
        return from->mark == round;
    const Instruction *condition = value_of(optimizer, operand(branch, 0));
    Number number;
    return !condition || !read_constant(optimizer->module, condition->result, &number) ||
           operand(branch, number.value ? 1 : 2) == label_of(to);
}

/* A back edge counts only after the round has come to it. What a loop's phi has once been found to be, stays.
 */
static Instruction *evaluate_phi(const Optimizer *optimizer, const Node *node, const Instruction *phi,
                                 uint32_t round)
{
    Instruction *value = note_of(optimizer, phi->result);
    bool has_value = node->continue_target && node->mark;
    for (uint32_t i = 0; i < node->predecessor_count && (value || !has_value); i++) {
        if (!can_be_taken(optimizer, node->predecessors[i], node, round))
            continue;
        Instruction *each = value_of(optimizer, operand(phi, 2 * i));
        value = has_value ? meet(value, each) : each;
        has_value = true;
    }
    return value;
}

static Instruction *evaluate(Optimizer *optimizer, const Instruction *instruction)
{
    uint32_t operands[MAX_OPERANDS];
    bool has_news = false;
    for (uint32_t i = 0; i < instruction->count && instruction->count <= MAX_OPERANDS; i++) {
        const Instruction *value =
            instruction->kinds[i] == OPERAND_ID ? note_of(optimizer, instruction->operands[i]) : NULL;
        operands[i] = value ? value->result : instruction->operands[i];
        has_news |= value != NULL;
    }
    if (!has_news)
        return NULL;
    Instruction assumed = *instruction;
    assumed.operands = operands;
    const bool is_composite =
        assumed.opcode == SpvOpCompositeConstruct || assumed.opcode == SpvOpCompositeExtract;
    return value_of(optimizer,
                    is_composite ? fold_composite(optimizer, &assumed) : fold_scalar(optimizer, &assumed));
}

/* Returns whether the note has changed. */
static bool update(Optimizer *optimizer, const Instruction *instruction, Instruction *value)
{
    const bool has_changed = value != note_of(optimizer, instruction->result);
    if (has_changed)
        set_note(optimizer, instruction->result, value);
    return has_changed;
}

/* Returns whether all that it has assumed has held. */
static bool run_round(const Graph *graph, uint32_t round)
{
    Optimizer *optimizer = graph->optimizer;
    for (uint32_t i = 0; i < graph->count; i++) {
        Node *node = graph->order[i];
        bool can_run = i == 0;
        for (uint32_t j = 0; j < node->predecessor_count && !can_run; j++)
            can_run = can_be_taken(optimizer, node->predecessors[j], node, round);
        for (const Instruction *each = after_label(node->block); can_run && each != terminator_of(node);
             each = each->next)
            if (each->type)
                update(optimizer, each,
                       each->opcode == SpvOpPhi ? evaluate_phi(optimizer, node, each, round)
                                                : evaluate(optimizer, each));
        node->mark = can_run ? round : node->mark;
    }
    bool has_held = true;
    for (uint32_t i = 0; i < graph->count; i++) {
        const Node *node = graph->order[i];
        for (const Instruction *phi = after_label(node->block);
             node->continue_target && node->mark == round && phi->opcode == SpvOpPhi; phi = phi->next)
            has_held &= !update(optimizer, phi, evaluate_phi(optimizer, node, phi, round));
    }
    return has_held;
}

void propagate_constants(Optimizer *optimizer, Function *function)
{
    const Graph graph = build_graph(optimizer, function);
    uint32_t round = 1;
    while (round <= MAX_ROUNDS && !run_round(&graph, round))
        round++;
    for (uint32_t i = 0; i < graph.count && context_ok(optimizer->context) && round <= MAX_ROUNDS; i++) {
        const Node *node = graph.order[i];
        for (Instruction *phi = after_label(node->block);
             node->continue_target && node->mark == round && phi->opcode == SpvOpPhi; phi = phi->next) {
            const Instruction *value = note_of(optimizer, phi->result);
            for (uint32_t j = 0; value && j < phi->count; j += 2)
                phi->operands[j] = value->result;
        }
    }
    keep_graph(&graph);
}
