#include "spirv/passes/lower_queries/loop.h"

#include "spirv/ir/flow.h"
#include "spirv/passes/lower_queries/queries.h"

/* In a fused loop few lanes run the body at a time, so a long one is better left to wait for the others. The
 * bounds are an estimate: several times an alpha test that fetches its vertices, as glslang emits it. */
enum {
    MAX_LOOP_INSTRUCTIONS = 1536, /* with those of its callees */
    MAX_LOOP_BLOCKS = 256,
    MAX_LOOP_CALL_DEPTH = 16,
};

Block *loop_block(const Loop *loop, uint32_t label)
{
    return block_with_label(loop->module, loop->header->instructions.function, label);
}

bool has_label(const WordList *labels, uint32_t label)
{
    for (size_t i = 0; i < labels->count; i++)
        if (labels->words[i] == label)
            return true;
    return false;
}

bool branches_to(const Loop *loop, const Block *block, uint32_t label)
{
    uint32_t position = 0;
    for (const Block *next; (next = block_next_successor(loop->module, block, &position));)
        if (block_label(next) == label)
            return true;
    return false;
}

static void include_block(const Loop *loop, WordList *labels, uint32_t label, const WordList *ends)
{
    if (labels->count <= MAX_LOOP_BLOCKS && loop_block(loop, label) && !has_label(ends, label))
        word_list_include(loop->module->context, labels, label);
}

/* Adds what those blocks lead to, by branches or as a merge block, short of `ends`. */
static void include_successors(const Loop *loop, WordList *labels, const WordList *ends)
{
    for (size_t i = 0; i < labels->count; i++) {
        const Block *block = loop_block(loop, labels->words[i]);
        uint32_t position = 0;
        for (const Block *next; (next = block_next_successor(loop->module, block, &position));)
            include_block(loop, labels, block_label(next), ends);
        if (block_merge(block))
            include_block(loop, labels, operand(block_merge(block), 0), ends);
    }
}

WordList blocks_in_selection(const Loop *loop, const Block *header)
{
    uint32_t words[] = {operand(block_merge(header), 0), block_label(loop->header), loop->continue_target,
                        loop->exit};
    const WordList ends = {words, .count = LENGTH_OF(words)};
    WordList labels = {0};
    uint32_t position = 0;
    for (const Block *next; (next = block_next_successor(loop->module, header, &position));)
        include_block(loop, &labels, block_label(next), &ends);
    include_successors(loop, &labels, &ends);
    return labels;
}

static bool survey_instruction(Loop *loop, Instruction *instruction, uint32_t depth, uint32_t *length)
{
    Effect effect = effect_of(loop->module, instruction);
    *length += effect != EFFECT_DEBUG;
    if (effect == EFFECT_SUBGROUP || *length > MAX_LOOP_INSTRUCTIONS)
        return false;
    switch (instruction->opcode) {
    case SpvOpLoopMerge:
        return instruction == block_merge(loop->header);
    case SpvOpRayQueryProceedKHR:
        if (depth > 1 || loop->proceed)
            return false;
        loop->proceed = instruction;
        return true;
    case SpvOpFunctionCall: {
        const Function *callee = module_function(loop->module, operand(instruction, 0));
        if (!callee || depth == MAX_LOOP_CALL_DEPTH)
            return false;
        bool had_proceed = loop->proceed;
        for (Instruction *each = callee->header.first; each; each = function_next(each))
            if (!survey_instruction(loop, each, depth + 1, length))
                return false;
        if (loop->proceed && !had_proceed)
            loop->wrapper_call = instruction;
        return true;
    }
    default:
        loop->has_other_query_operation |= is_query_operation(instruction->opcode);
        return true;
    }
}

bool find_proceed_loop(Module *module, const DecorationIndex *decorations, Block *header, Loop *loop)
{
    const Instruction *merge = block_merge(header);
    if (!merge || merge->opcode != SpvOpLoopMerge)
        return false;
    *loop = (Loop){module, decorations, header, operand(merge, 0), .continue_target = operand(merge, 1)};
    const WordList ends = {&loop->exit, .count = 1};
    include_block(loop, &loop->blocks, block_label(header), &ends);
    include_block(loop, &loop->blocks, loop->continue_target, &ends);
    include_successors(loop, &loop->blocks, &ends);
    if (loop->blocks.count > MAX_LOOP_BLOCKS || !loop_block(loop, loop->exit) ||
        !has_label(&loop->blocks, loop->continue_target))
        return false;

    uint32_t length = 0;
    for (size_t i = 0; i < loop->blocks.count; i++) {
        const Block *block = loop_block(loop, loop->blocks.words[i]);
        uint32_t terminator = block_terminator(block)->opcode;
        if ((terminator < SpvOpBranch || terminator > SpvOpUnreachable) &&
            terminator != SpvOpTerminateInvocation)
            return false;
        for (Instruction *each = block->instructions.first; each; each = each->next)
            if (!survey_instruction(loop, each, 0, &length))
                return false;
    }
    /* Split from its OpLoopMerge, a branch to two blocks of the body would lack a merge block. */
    bool header_forks = block_terminator(header)->opcode != SpvOpBranch &&
                        !branches_to(loop, header, loop->exit) &&
                        !branches_to(loop, header, loop->continue_target);
    return loop->proceed && !header_forks && context_ok(module->context);
}

Instruction *last_phi(const Block *block)
{
    Instruction *last = block->instructions.first;
    for (Instruction *each = last->next; each; each = each->next) {
        if (each->opcode == SpvOpPhi)
            last = each;
        else if (each->opcode != SpvOpLine && each->opcode != SpvOpNoLine && each->opcode != SpvOpExtInst)
            break;
    }
    return last;
}

void take_over_phis(const Loop *loop, const Block *block, uint32_t old_label)
{
    uint32_t position = 0;
    for (const Block *next; (next = block_next_successor(loop->module, block, &position));)
        for (Instruction *each = next->instructions.first; each; each = each->next)
            for (uint32_t i = 1; each->opcode == SpvOpPhi && i < each->count; i += 2)
                if (each->operands[i] == old_label)
                    each->operands[i] = block_label(block);
}

Block *split_loop_block(Loop *loop, Instruction *last)
{
    Block *rest = block_split_after(loop->module, last);
    if (!rest)
        return NULL;
    take_over_phis(loop, rest, block_label(last->list->block));
    word_list_include(loop->module->context, &loop->blocks, block_label(rest));
    return rest;
}

Block *split_loop_header(Loop *loop)
{
    Instruction *merge = block_merge(loop->header);
    Block *rest = split_loop_block(loop, last_phi(loop->header));
    if (!rest)
        return NULL;
    if (loop->continue_target == block_label(loop->header))
        merge->operands[1] = loop->continue_target = block_label(rest);
    instruction_remove(loop->module, merge);
    instruction_insert(&loop->header->instructions, block_terminator(loop->header), merge);
    return rest;
}

void redirect_branches(const Loop *loop, uint32_t from, uint32_t to)
{
    for (size_t i = 0; i < loop->blocks.count; i++) {
        Instruction *branch = block_terminator(loop_block(loop, loop->blocks.words[i]));
        for (uint32_t k = 0; k < branch->count; k++)
            if (branch->kinds[k] == OPERAND_ID && branch->operands[k] == from)
                branch->operands[k] = to;
    }
}
