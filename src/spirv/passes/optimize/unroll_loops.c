/* Unrolls the counted loops that ask for it. The driver would too, but the arrays that they index would then
 * reach it in memory. Each iteration becomes a copy before the loop, which is left to exit at once. */
#include "spirv/ir/flow.h"
#include "spirv/passes/integers.h"
#include "spirv/passes/optimize/graph.h"

/* Untuned. A longer loop keeps its hint. */
enum {
    MAX_ITERATIONS = 64,
    MAX_UNROLLED_INSTRUCTIONS = 4096,
};

typedef struct Loop {
    const Node *entry, *header, *test, *last; /* the first is before it, and the last has the back edge */
    uint32_t body;                            /* the label that the test leads to if it does not exit */
    BlockRun blocks;
} Loop;

static bool is_plain_branch(const Node *node)
{
    return terminator_of(node)->opcode == SpvOpBranch;
}

/* False unless it has one exit, which every iteration passes, and no `continue`. */
static bool read_loop(const Graph *graph, const Node *header, Loop *loop)
{
    const Node *merge = header->merge, *target = header->continue_target;
    if (header->predecessor_count != 2 || header->is_merge || header->is_continue_target ||
        merge->predecessor_count != 1 || target->predecessor_count != 1)
        return false;
    const Node *test = merge->predecessors[0], *body_end = target->predecessors[0];
    const Instruction *exit = terminator_of(test);
    *loop = (Loop){header->predecessors[0],
                   header,
                   test,
                   header->predecessors[1],
                   operand(exit, operand(exit, 1) == label_of(merge) ? 2 : 1),
                   {header->block, graph->order[merge->position - 1]->block}};
    return exit->opcode == SpvOpBranchConditional && is_plain_branch(loop->entry) &&
           is_plain_branch(loop->last) &&
           (test == header || (test->header == header && !test->merge && is_plain_branch(header))) &&
           (body_end == test || (body_end->header == header && is_plain_branch(body_end))) &&
           dominates(test, loop->last) && merge->position > loop->last->position;
}

/* A counter that has just been promoted is read through a copy. */
static const Instruction *source_of_operand(const Module *module, const Instruction *instruction,
                                            uint32_t index)
{
    const Instruction *source = module_definition(module, operand(instruction, index));
    return source->opcode == SpvOpCopyObject ? module_definition(module, operand(source, 0)) : source;
}

/* Of an operation on the counter and a constant. */
static bool evaluate_at(const Module *module, const Instruction *operation, Number counter, Number *result)
{
    Number in[3] = {counter};
    uint64_t value;
    return read_constant(module, operand(operation, 1), &in[1]) &&
           evaluate_integers(operation->opcode, in, &value) &&
           make_number(module, operation->type, value, result);
}

/* 0 unless it compares a phi with a constant, and adds or subtracts another. */
static uint32_t count_iterations(const Module *module, const Loop *loop)
{
    const Instruction *exit = terminator_of(loop->test),
                      *comparison = module_definition(module, operand(exit, 0));
    const Instruction *phi = source_of_operand(module, comparison, 0);
    const Instruction *step = module_definition(module, operand(phi, 2));
    Number counter, condition;
    if (phi->opcode != SpvOpPhi || phi->list->block != loop->header->block ||
        source_of_operand(module, step, 0) != phi ||
        (step->opcode != SpvOpIAdd && step->opcode != SpvOpISub) ||
        !read_constant(module, operand(phi, 0), &counter))
        return 0;
    for (uint32_t count = 0; count <= MAX_ITERATIONS && evaluate_at(module, comparison, counter, &condition);
         count++) {
        if (operand(exit, condition.value ? 1 : 2) != loop->body)
            return count;
        if (!evaluate_at(module, step, counter, &counter))
            break;
    }
    return 0;
}

static Block *copy_of(const Optimizer *optimizer, uint32_t label)
{
    return ((const Instruction *)note_of(optimizer, label))->list->block;
}

/* Returns the block that now enters the loop, or NULL after a failure. */
static Block *peel(Optimizer *optimizer, const Loop *loop, Block *entry)
{
    const BlockRun copies = copy_blocks(optimizer, loop->blocks);
    if (!copies.first)
        return NULL;
    insert_blocks(entry, copies);
    Instruction *copy = after_label(copies.first);
    for (Instruction *phi = after_label(loop->header->block); phi->opcode == SpvOpPhi; phi = phi->next) {
        phi->operands[0] = copy->operands[2];
        phi->operands[1] = copy->operands[3];
        copy->count = 2;
        copy = copy->next;
    }
    Block *last = copy_of(optimizer, label_of(loop->last)), *test = copy_of(optimizer, label_of(loop->test));
    instruction_remove(optimizer->module, block_merge(copies.first));
    set_branch(optimizer, entry, block_label(copies.first));
    set_branch(optimizer, test,
               operand(test->instructions.last, operand(terminator_of(loop->test), 1) == loop->body ? 1 : 2));
    set_branch(optimizer, last, label_of(loop->header));
    return last;
}

static bool unroll(const Graph *graph, const Node *header)
{
    Optimizer *optimizer = graph->optimizer;
    Loop loop;
    const uint32_t count = read_loop(graph, header, &loop) ? count_iterations(optimizer->module, &loop) : 0;
    const size_t size = count ? count * count_instructions(loop.blocks) : 0;
    if (!size || size > MAX_UNROLLED_INSTRUCTIONS || !pay_for_copy(optimizer, size))
        return false;
    Block *entry = loop.entry->block;
    for (uint32_t i = 0; i < count && entry; i++)
        entry = peel(optimizer, &loop, entry);
    set_branch(optimizer, loop.test->block, label_of(header->merge));
    forget_notes(optimizer); /* the code after the loop uses the originals */
    return true;
}

static bool asks_for_unrolling(const Block *block)
{
    const Instruction *merge = block->instructions.last->previous;
    return merge->opcode == SpvOpLoopMerge && (operand(merge, 2) & SpvLoopControlUnrollMask);
}

/* A loop around one that is unrolled waits for the next call. */
bool unroll_loops(Optimizer *optimizer, Function *function)
{
    const Block *block = begin_pass(optimizer) ? function->first_block : NULL;
    while (block && !asks_for_unrolling(block))
        block = block->next;
    if (!block)
        return false;
    const Graph graph = build_graph(optimizer, function);
    uint32_t unrolled = graph.count;
    for (uint32_t i = graph.count; i-- && context_ok(optimizer->context);) {
        const Node *node = graph.order[i];
        if (node->merge && asks_for_unrolling(node->block) && node->merge->position < unrolled &&
            unroll(&graph, node))
            unrolled = i;
    }
    if (unrolled == graph.count)
        keep_graph(&graph);
    return unrolled < graph.count;
}
