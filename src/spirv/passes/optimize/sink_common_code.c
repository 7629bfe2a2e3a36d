/* Where both arms of a selection end alike, that code moves after it, and its operands get the phis instead:
 *
 *     phi(f(a, x), f(b, x))      becomes      f(phi(a, b), x)
 *
 * No phi takes the place of a constant, or of what a driver folds to one. One step may need more phis and the
 * next fewer, so all steps are planned first, and taken as far as gains most. */
#include "spirv/passes/lower_queries/effects.h"
#include "spirv/passes/optimize/graph.h"
#include "spirv/passes/uniformity.h"

/* Untuned. */
enum {
    COST_OF_A_PHI = 4, /* for each word, in operations */
    MAX_MORE_WORDS = 16,
    MAX_OPERANDS = 8,
    MAX_PAIRS_OF_A_VALUE = 8,
};

/* A value of each arm, which a phi joins or would join. */
typedef struct Pair {
    Instruction *values[2];
    Instruction *phi;
    uint32_t use_count; /* of each value, by that phi and by the steps so far */
    struct Pair *next;  /* with the same first value */
    struct Pair *next_step;
} Pair;

/* The note of each of the function's values that is not constant. */
typedef struct Uses {
    uint32_t count;
    const Node *header; /* whose `pairs` these are */
    Pair *pairs;
} Uses;

typedef struct Sinker {
    const Graph *graph;
    Optimizer *optimizer;
    const Node *header;
    Pair *first_step, *last_step;
    int64_t more_words;
} Sinker;

static void count_use(const Optimizer *optimizer, uint32_t id, uint32_t change)
{
    Uses *uses = note_of(optimizer, id);
    if (uses)
        uses->count += change;
}

/* NULL unless a phi can join them. */
static Pair *find_pair(Sinker *sinker, uint32_t first, uint32_t second)
{
    const Module *module = sinker->optimizer->module;
    Uses *uses = note_of(sinker->optimizer, first);
    const Instruction *type = module_type_of(module, first);
    if (!uses || !note_of(sinker->optimizer, second) || !is_basic_type(type) ||
        !fits_variable(module, type) || module_definition(module, second)->type != type->result)
        return NULL;
    if (uses->header != sinker->header)
        *uses = (Uses){uses->count, sinker->header, NULL};
    uint32_t count = 0;
    for (Pair *each = uses->pairs; each; each = each->next, count++)
        if (each->values[1]->result == second)
            return each;
    Pair *pair = count < MAX_PAIRS_OF_A_VALUE ? allocate_scratch(sinker->optimizer, 1, sizeof *pair) : NULL;
    if (pair) {
        *pair = (Pair){{id_map_get(&module->definitions, first), id_map_get(&module->definitions, second)},
                       .next = uses->pairs};
        uses->pairs = pair;
    }
    return pair;
}

static bool is_in_an_arm(const Sinker *sinker, uint32_t id)
{
    const Node *node = node_defining(sinker->graph, id);
    return node && node->position > sinker->header->position;
}

static bool can_leave_its_arm(const Sinker *sinker, const Pair *pair, const Instruction *value)
{
    const Optimizer *optimizer = sinker->optimizer;
    return ((const Uses *)note_of(optimizer, value->result))->count == pair->use_count &&
           is_in_an_arm(sinker, value->result) && value->opcode != SpvOpPhi &&
           !decorations_of(&optimizer->decorations, value->result) &&
           effect_of(optimizer->module, value) == EFFECT_NONE &&
           !uses_uniform_descriptor(optimizer->module, &optimizer->decorations, value);
}

static void add_use(Sinker *sinker, Pair *pair)
{
    const Instruction *a = pair->values[0], *b = pair->values[1];
    pair->use_count++;
    if (a->opcode != b->opcode || a->count != b->count || a->count > MAX_OPERANDS ||
        !can_leave_its_arm(sinker, pair, a) || !can_leave_its_arm(sinker, pair, b))
        return;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->operands[i] != b->operands[i] &&
            (a->kinds[i] != OPERAND_ID || !find_pair(sinker, a->operands[i], b->operands[i])))
            return;
    *(sinker->last_step ? &sinker->last_step->next_step : &sinker->first_step) = pair;
    sinker->last_step = pair;
}

/* Returns the operations that it saves. */
static uint32_t plan_step(Sinker *sinker, const Pair *step)
{
    const Module *module = sinker->optimizer->module;
    const Instruction *a = step->values[0], *b = step->values[1];
    sinker->more_words -= count_words(module, a->type);
    for (uint32_t i = 0; i < a->count; i++) {
        Pair *pair =
            a->operands[i] != b->operands[i] ? find_pair(sinker, a->operands[i], b->operands[i]) : NULL;
        if (pair && !pair->use_count)
            sinker->more_words += count_words(module, pair->values[0]->type);
        if (pair)
            add_use(sinker, pair);
    }
    return count_words(module, a->type);
}

static uint32_t phi_of(const Sinker *sinker, Pair *pair)
{
    Optimizer *optimizer = sinker->optimizer;
    const Node *merge = sinker->header->merge;
    if (!pair->phi) {
        const uint32_t a = pair->values[0]->result, b = pair->values[1]->result;
        const uint32_t phi =
            build_value(cursor_after(optimizer->module, merge->block->instructions.first), SpvOpPhi,
                        pair->values[0]->type,
                        OPERANDS(a, label_of(merge->predecessors[0]), b, label_of(merge->predecessors[1])));
        pair->phi = id_map_get(&optimizer->module->definitions, phi);
        set_note(optimizer, phi, allocate_scratch(optimizer, 1, sizeof(Uses)));
        count_use(optimizer, a, 1);
        count_use(optimizer, b, 1);
    }
    return pair->phi ? pair->phi->result : 0;
}

/* The phi becomes the operation, and goes before `at`. */
static void take_step(Sinker *sinker, const Pair *step, Instruction *at)
{
    Optimizer *optimizer = sinker->optimizer;
    const Instruction *a = step->values[0], *b = step->values[1];
    uint32_t operands[MAX_OPERANDS];
    for (uint32_t i = 0; i < a->count; i++) {
        operands[i] = a->operands[i];
        if (a->kinds[i] != OPERAND_ID)
            continue;
        if (a->operands[i] != b->operands[i])
            operands[i] = phi_of(sinker, find_pair(sinker, a->operands[i], b->operands[i]));
        count_use(optimizer, operands[i], 1);
        count_use(optimizer, a->operands[i], UINT32_MAX);
        count_use(optimizer, b->operands[i], UINT32_MAX);
    }
    instruction_rewrite(optimizer->module, step->phi, a->opcode, operands, a->count);
    move_instruction(step->phi, cursor_before(optimizer->module, at));
    instruction_remove(optimizer->module, step->values[0]);
    instruction_remove(optimizer->module, step->values[1]);
}

static void sink(const Graph *graph, const Node *header)
{
    Sinker sinker = {graph, graph->optimizer, .header = header};
    Instruction *at = after_label(header->merge->block);
    for (; at->opcode == SpvOpPhi; at = at->next) {
        const bool is_plain =
            operand(at, 0) != operand(at, 2) && !decorations_of(&graph->optimizer->decorations, at->result);
        Pair *pair = is_plain ? find_pair(&sinker, operand(at, 0), operand(at, 2)) : NULL;
        if (pair && !pair->phi) {
            pair->phi = at;
            add_use(&sinker, pair);
        }
    }
    const Pair *best = NULL;
    int64_t saved = 0, best_gain = 0;
    for (const Pair *step = sinker.first_step; step; step = step->next_step) {
        saved += plan_step(&sinker, step);
        if (sinker.more_words <= MAX_MORE_WORDS && saved - COST_OF_A_PHI * sinker.more_words > best_gain) {
            best_gain = saved - COST_OF_A_PHI * sinker.more_words;
            best = step;
        }
    }
    for (const Pair *step = sinker.first_step;
         best && step != best->next_step && context_ok(graph->optimizer->context); step = step->next_step) {
        take_step(&sinker, step, at);
        at = step->phi;
    }
}

static bool is_constant_expression(const Optimizer *optimizer, const Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->kinds[i] == OPERAND_ID && note_of(optimizer, instruction->operands[i]))
            return false;
    return instruction->opcode != SpvOpPhi && effect_of(optimizer->module, instruction) == EFFECT_NONE;
}

void sink_common_code(Optimizer *optimizer, Function *function)
{
    const Graph graph = build_graph(optimizer, function);
    if (!graph.count)
        return;
    const Instruction *first = function->first_block->instructions.first;
    for (const Instruction *each = first; each; each = function_next(each))
        if (each->type && !is_constant_expression(optimizer, each))
            set_note(optimizer, each->result, allocate_scratch(optimizer, 1, sizeof(Uses)));
    for (const Instruction *each = first; each; each = function_next(each))
        for (uint32_t i = 0; i < each->count; i++)
            count_use(optimizer, each->kinds[i] == OPERAND_ID ? each->operands[i] : 0, 1);
    for (uint32_t i = graph.count; i-- && context_ok(optimizer->context);)
        if (has_two_arms(graph.order[i]))
            sink(&graph, graph.order[i]);
    keep_graph(&graph);
}
