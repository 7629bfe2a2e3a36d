/* Moves what both arms of a selection compute before it. Shaders from one template so come to share their
 * common code, level by level up the tree that chooses among them: it is compiled once, and their lanes run
 * it together.
 */
#include "spirv/passes/optimize/arms.h"

enum {
    /* Untuned. What is hoisted must stay in registers until the arms use it. */
    MAX_LIVE_WORDS = 48,
    /* A construct rises by one level in a round. */
    MAX_ROUNDS = 24,
};

/* The note of a value of either arm that has a twin. */
typedef struct Value {
    uint32_t unit;     /* that defines it */
    uint32_t last_use; /* a unit, or their count for what stays behind */
    uint32_t words;
    struct Value *next;
} Value;

static void note_uses(const Optimizer *optimizer, const Instruction *user, uint32_t unit)
{
    for (uint32_t i = 0; i < user->count; i++) {
        Value *value = user->kinds[i] == OPERAND_ID ? note_of(optimizer, user->operands[i]) : NULL;
        if (value && value->last_use < unit)
            value->last_use = unit;
    }
}

static bool is_in_selection(const Node *header, const Instruction *instruction)
{
    return instruction->list->block != header->merge->block || instruction->opcode == SpvOpLabel ||
           instruction->opcode == SpvOpPhi;
}

/* A condition of a branch that stays behind is overlooked, as it takes no register to speak of. */
static Value *find_last_uses(const Graph *graph, const Node *header, const Unit *units, uint32_t count)
{
    Optimizer *optimizer = graph->optimizer;
    Value *values = NULL;
    forget_notes(optimizer);
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *twin = first_in_unit(units[i].twin);
        for (const Instruction *each = first_in_unit(&units[i]); each; each = next_in_unit(&units[i], each)) {
            Value *value = each->result ? allocate_scratch(optimizer, 1, sizeof *value) : NULL;
            if (value) {
                *value = (Value){i, i, each->type ? count_words(optimizer->module, each->type) : 0, values};
                values = value;
                set_note(optimizer, each->result, value);
                set_note(optimizer, twin->result, value);
            }
            note_uses(optimizer, each, i);
            twin = next_in_unit(units[i].twin, twin);
        }
    }
    for (const Instruction *each = header->block->next->instructions.first; is_in_selection(header, each);
         each = function_next(each))
        if (each->type ? !note_of(optimizer, each->result)
                       : each->opcode < SpvOpLoopMerge || each->opcode > SpvOpSwitch)
            note_uses(optimizer, each, count);
    return values;
}

/* How many of the units, from the first on, leave few enough values live. */
static uint32_t count_affordable(const Graph *graph, const Node *header, const Unit *units, uint32_t count)
{
    int64_t *changes = allocate_scratch(graph->optimizer, count + 1, sizeof *changes), live = 0;
    if (!changes)
        return 0;
    for (const Value *each = find_last_uses(graph, header, units, count); each; each = each->next) {
        changes[each->unit] += each->words;
        changes[each->last_use] -= each->words;
    }
    uint32_t affordable = 0;
    for (uint32_t i = 0; i < count; i++) {
        live += changes[i];
        affordable = live <= MAX_LIVE_WORDS ? i + 1 : affordable;
    }
    return affordable;
}

/* Where a construct starts and ends, as instructions, which stay the same when blocks are split. */
typedef struct Ends {
    Instruction *first, *last;
} Ends;

static Ends ends_of(const Unit *unit)
{
    Ends ends = {first_in_unit(unit), first_in_unit(unit)};
    while (next_in_unit(unit, ends.last))
        ends.last = next_in_unit(unit, ends.last);
    return ends;
}

/* build_graph() will put the blocks in order. */
static void move_construct(Optimizer *optimizer, Ends ends, Instruction *before)
{
    Block *old_place = ends.first->list->block, *new_place = before->list->block,
          *last = ends.last->list->block;
    const uint32_t start = block_label(split_block(optimizer, ends.first->previous));
    const uint32_t after_old = block_label(split_block(optimizer, ends.last));
    const uint32_t after_new = block_label(split_block(optimizer, before->previous));
    if (!context_ok(optimizer->context))
        return;
    set_branch(optimizer, old_place, after_old);
    set_branch(optimizer, new_place, start);
    set_branch(optimizer, last, after_new);
}

/* simplify() will tell the users that lie beyond a break. */
static void replace_with_twins(Optimizer *optimizer, const Node *header, const Unit *units, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *twin = first_in_unit(units[i].twin);
        for (Instruction *each = first_in_unit(&units[i]); each; each = next_in_unit(&units[i], each)) {
            if (each->type)
                replace_instruction(optimizer, each, twin->result);
            twin = next_in_unit(units[i].twin, twin);
        }
    }
    for (Instruction *each = header->successors[1]->block->instructions.first; is_in_selection(header, each);
         each = function_next(each))
        update_operands(optimizer, each);
}

typedef enum Moved {
    NOTHING,
    INSTRUCTIONS,
    BLOCKS, /* the graph is then out of date */
} Moved;

static Moved hoist(const Graph *graph, const Node *header)
{
    Optimizer *optimizer = graph->optimizer;
    Unit *units;
    forget_notes(optimizer);
    uint32_t count = match_arms(graph, header, &units);
    count = count ? count_affordable(graph, header, units, count) : 0;
    Ends *ends = count ? allocate_scratch(optimizer, count, sizeof *ends) : NULL;
    if (!ends)
        return NOTHING;
    replace_with_twins(optimizer, header, units, count);
    for (uint32_t i = 0; i < count; i++)
        ends[i] = ends_of(units[i].twin);

    Instruction *merge = terminator_of(header)->previous;
    Moved moved = INSTRUCTIONS;
    for (uint32_t i = 0; i < count && context_ok(optimizer->context); i++) {
        if (units[i].instruction) {
            move_instruction(ends[i].first, cursor_before(optimizer->module, merge));
            continue;
        }
        move_construct(optimizer, ends[i], merge);
        set_branch(optimizer, units[i].from->block, label_of(units[i].to));
        moved = BLOCKS;
    }
    return moved;
}

/* Inner selections come first. One around blocks that have moved waits for the next round. */
bool hoist_common_code(Optimizer *optimizer, Function *function)
{
    bool has_hoisted = false;
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        const Graph graph = build_graph(optimizer, function);
        mark_constructs(&graph);
        const ScratchMark start = mark_scratch(optimizer);
        uint32_t first_stale = graph.count;
        for (uint32_t i = graph.count; i-- && context_ok(optimizer->context);) {
            if (!has_two_arms(graph.order[i]) || graph.order[i]->merge->position >= first_stale)
                continue;
            const Moved moved = hoist(&graph, graph.order[i]);
            free_scratch_since(optimizer, start);
            has_hoisted |= moved != NOTHING;
            first_stale = moved == BLOCKS ? i : first_stale;
        }
        if (first_stale == graph.count) {
            keep_graph(&graph);
            break;
        }
        merge_blocks(optimizer, function);
    }
    return has_hoisted;
}
