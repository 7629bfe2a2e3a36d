/* Finds what both arms of a selection always compute, and could compute before it. */
#include "spirv/passes/lower_queries/effects.h"
#include "spirv/passes/optimize/arms.h"
#include "spirv/passes/uniformity.h"

#include <string.h>

enum {
    MAX_TRIES = 8 /* untuned: for the twin of one unit */
};

static uint32_t describe(const Optimizer *optimizer, const Instruction *instruction)
{
    const Module *module = optimizer->module;
    const uint32_t opcode = instruction->opcode;
    if (opcode >= SpvOpPhi && opcode <= SpvOpSwitch)
        return 0;
    if (has_effect(optimizer, instruction))
        return IS_PINNED | WRITES;
    if (uses_uniform_descriptor(module, &optimizer->decorations, instruction))
        return IS_PINNED;
    if (opcode == SpvOpLoad)
        return READS | (operand(instruction, 1) & ~(uint32_t)SpvMemoryAccessAlignedMask ? IS_PINNED : 0);
    if (is_image_operation(opcode))
        return effect_of(module, instruction) == EFFECT_LANE ? READS : IS_PINNED;
    return opcode == SpvOpVariable || is_untyped_access_chain(opcode) ? IS_PINNED : 0;
}

/* An edge leaves each construct that ends before its target. Without a target it leaves all. */
static void mark_exits(Node *from, const Node *to)
{
    for (Node *header = from->merge ? from : from->header;
         header && (!to || to->position > header->merge->position); header = header->header)
        header->mark |= EXITS;
}

/* A header's own instructions count only if it is a loop's. */
void mark_constructs(const Graph *graph)
{
    for (uint32_t i = graph->count; i--;) {
        Node *node = graph->order[i];
        uint32_t own = 0;
        for (const Instruction *each = after_label(node->block); each && node->depth; each = each->next)
            own |= describe(graph->optimizer, each);
        for (uint32_t j = 0; j < node->successor_count; j++)
            mark_exits(node, node->successors[j]);
        if (!node->successor_count)
            mark_exits(node, NULL);
        node->mark |= node->continue_target ? own : 0;
        if (node->header)
            node->header->mark |= (node->mark | own) & ~(uint32_t)EXITS;
    }
}

Instruction *first_in_unit(const Unit *unit)
{
    if (!unit->from)
        return unit->instruction;
    return unit->from->merge ? terminator_of(unit->from)->previous : terminator_of(unit->from);
}

Instruction *next_in_unit(const Unit *unit, const Instruction *instruction)
{
    Instruction *next = unit->instruction ? NULL : function_next(instruction);
    return next && (instruction->list->block != unit->to->block || next->opcode == SpvOpPhi) ? next : NULL;
}

/* Lists the units at an arm's top level until control may leave it. With no `units` it gives an upper bound.
 */
static uint32_t list_units(const Graph *graph, const Node *header, const Node *node, Unit *units)
{
    uint32_t count = 0, barred = IS_PINNED;
    while (node && node != header->merge) {
        for (Instruction *each = after_label(node->block); each->next; each = each->next) {
            const uint32_t traits = units ? describe(graph->optimizer, each) : 0;
            if (each->type && each->opcode != SpvOpPhi && !(traits & barred) && units)
                units[count] = (Unit){.instruction = each};
            count += each->type && each->opcode != SpvOpPhi && !(traits & barred);
            barred |= traits & WRITES ? READS : 0;
        }
        const Node *next = node->successor_count == 1 ? node->successors[0] : NULL;
        const Node *inner = node->merge ? node : (next && next->continue_target ? next : NULL);
        if (!inner) {
            node = next && next->header == header && next->predecessor_count == 1 ? next : NULL;
            continue;
        }
        if (inner->header != header || (inner->mark & EXITS) || inner->merge->continue_target)
            break;
        if (!(inner->mark & barred) && units)
            units[count] = (Unit){.from = node, .to = inner->merge};
        count += !(inner->mark & barred) || !units;
        barred |= inner->mark & WRITES ? READS : 0;
        node = inner->merge;
    }
    return count;
}

/* An operand of the second arm, as the first would have it. */
static uint32_t translate(const Optimizer *optimizer, const Instruction *instruction, uint32_t index)
{
    const uint32_t word = instruction->operands[index];
    const Instruction *twin = instruction->kinds[index] == OPERAND_ID ? note_of(optimizer, word) : NULL;
    return twin ? twin->result : word;
}

/* One that says that a value is uniform holds only in its arm. */
static bool have_equal_decorations(const Optimizer *optimizer, uint32_t first, uint32_t second)
{
    const Decoration *a = decorations_of(&optimizer->decorations, first);
    const Decoration *b = decorations_of(&optimizer->decorations, second);
    for (; a && b; a = a->next, b = b->next) {
        const Instruction *x = a->instruction, *y = b->instruction;
        if (x->count != y->count ||
            memcmp(x->operands + 1, y->operands + 1, (x->count - 1u) * sizeof *x->operands) != 0 ||
            decoration_kind(x) == SpvDecorationUniform || decoration_kind(x) == SpvDecorationUniformId)
            return false;
    }
    return !a && !b;
}

static bool are_twins(const Optimizer *optimizer, const Instruction *first, const Instruction *second)
{
    bool are_equal =
        first->opcode == second->opcode && first->type == second->type && first->count == second->count;
    for (uint32_t i = 0; i < first->count && are_equal; i++)
        are_equal = first->operands[i] == translate(optimizer, second, i);
    return are_equal && have_equal_decorations(optimizer, first->result, second->result);
}

/* The ids are paired first, since a construct uses labels before it defines them. */
static bool match(Optimizer *optimizer, const Unit *first, const Unit *second)
{
    if (!first->instruction != !second->instruction)
        return false;
    if (first->from)
        set_note(optimizer, label_of(second->from), first->from->block->instructions.first);
    Instruction *a = first_in_unit(first), *b = first_in_unit(second);
    for (; a && b && a->opcode == b->opcode; a = next_in_unit(first, a), b = next_in_unit(second, b))
        set_note(optimizer, b->result, a);
    const Instruction *end = b;
    bool are_equal = !a && !b;
    for (a = first_in_unit(first), b = first_in_unit(second); b && are_equal;
         a = next_in_unit(first, a), b = next_in_unit(second, b))
        are_equal = are_twins(optimizer, a, b);
    for (b = first_in_unit(second); b != end && !are_equal; b = next_in_unit(second, b))
        set_note(optimizer, b->result, NULL);
    return are_equal;
}

/* A construct goes by the number of its blocks. */
static uint32_t hash_unit(const Optimizer *optimizer, const Unit *unit)
{
    uint32_t hash = unit->instruction ? unit->instruction->opcode : unit->to->position - unit->from->position;
    for (uint32_t i = 0; unit->instruction && i < unit->instruction->count; i++)
        hash = hash * 0x9e3779b1u ^ translate(optimizer, unit->instruction, i);
    return hash * 0x9e3779b1u >> 8;
}

uint32_t match_arms(const Graph *graph, const Node *header, Unit **units)
{
    Optimizer *optimizer = graph->optimizer;
    Unit *arms[2];
    uint32_t counts[2];
    for (uint32_t i = 0; i < 2; i++) {
        arms[i] =
            allocate_scratch(optimizer, list_units(graph, header, header->successors[i], NULL), sizeof(Unit));
        counts[i] = arms[i] ? list_units(graph, header, header->successors[i], arms[i]) : 0;
    }
    Unit **buckets = allocate_scratch(optimizer, counts[0], sizeof(Unit *));
    if (!buckets || !counts[0])
        return 0;
    for (uint32_t i = counts[0]; i--;) {
        Unit **bucket = &buckets[hash_unit(optimizer, &arms[0][i]) % counts[0]];
        arms[0][i].next = *bucket;
        *bucket = &arms[0][i];
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < counts[1]; i++) {
        Unit unit = arms[1][i], **link = &buckets[hash_unit(optimizer, &unit) % counts[0]];
        for (uint32_t tries = 0; *link && tries < MAX_TRIES && !unit.twin; tries++) {
            if (match(optimizer, *link, &unit))
                unit.twin = *link;
            else
                link = &(*link)->next;
        }
        if (unit.twin) {
            *link = unit.twin->next;
            arms[1][count++] = unit;
        }
    }
    *units = arms[1];
    return count;
}
