/* naga wraps Proceed in a function that tracks the query's state in a variable. Such a wrapper is copied into
 * the loop that calls it, since its other callers need the whole Proceed. */
#include "spirv/ir/flow.h"
#include "spirv/passes/lower_queries/loop.h"

static bool can_copy(const Loop *loop, const Instruction *instruction)
{
    const Module *module = loop->module;
    if (decorations_of(loop->decorations, instruction->result))
        return false;
    switch (instruction->opcode) {
    case SpvOpVariable:
        return is_basic_type(module_pointee_of(module, instruction->result));
    case SpvOpReturnValue:
        return instruction == block_terminator(instruction->list->function->last_block);
    case SpvOpStore:
    case SpvOpRayQueryProceedKHR:
        return true;
    default:
        return is_repeatable(module, loop->decorations, instruction);
    }
}

/* A return inside a selection could not become a branch. */
static bool returns_at_top_level(const Module *module, const Function *function)
{
    const Block *block = function->first_block;
    for (uint32_t i = 0; block && block != function->last_block && i < function->block_count; i++) {
        const Instruction *onward = block_merge(block) ? block_merge(block) : block_terminator(block);
        block = block_with_label(module, function, operand(onward, 0));
    }
    return block == function->last_block && block_terminator(block)->opcode == SpvOpReturnValue;
}

static bool can_inline(const Loop *loop, const Function *wrapper)
{
    for (const Instruction *each = wrapper->first_block->instructions.first; each; each = function_next(each))
        if (!can_copy(loop, each))
            return false;
    return wrapper != loop->header->instructions.function && returns_at_top_level(loop->module, wrapper);
}

/* Makes the blocks, after `previous`, and the variables. */
static IdMap choose_new_ids(const Loop *loop, const Function *wrapper, Block *previous)
{
    Module *module = loop->module;
    Function *caller = loop->header->instructions.function;
    IdMap ids = {0};
    uint32_t argument = 1;
    for (const Instruction *each = wrapper->header.first->next; each; each = each->next)
        if (each->opcode == SpvOpFunctionParameter)
            id_map_set_word(module->context, &ids, each->result, operand(loop->wrapper_call, argument++));
    for (const Instruction *each = wrapper->first_block->instructions.first; each && previous;
         each = function_next(each)) {
        uint32_t id = 0;
        if (each->opcode == SpvOpLabel)
            id = block_label(previous = block_create(module, caller, previous));
        else if (each->opcode == SpvOpVariable)
            id = declare_local(module, caller, module_pointee_of(module, each->result)->result);
        else if (each->result)
            id = module_new_id(module);
        id_map_set_word(module->context, &ids, each->result, id);
    }
    return ids;
}

static uint32_t new_id_for(const IdMap *ids, uint32_t id)
{
    return id_map_word(ids, id) ? id_map_word(ids, id) : id;
}

static void copy_instruction(Cursor at, const IdMap *ids, const Instruction *instruction)
{
    uint32_t result = id_map_word(ids, instruction->result);
    if (instruction->opcode == SpvOpVariable) {
        if (operand(instruction, 1))
            build_store(at, result, operand(instruction, 1));
        return;
    }
    WordList operands = {0};
    word_list_append(at.module->context, &operands, instruction->operands, instruction->count);
    for (size_t i = 0; i < operands.count; i++)
        if (instruction->kinds[i] == OPERAND_ID)
            operands.words[i] = new_id_for(ids, operands.words[i]);
    build_instruction(at, instruction->opcode, instruction->type, result, operands.words, operands.count);
}

bool inline_wrapper(Loop *loop)
{
    Module *module = loop->module;
    Instruction *call = loop->wrapper_call;
    const Function *wrapper = loop->proceed->list->function;
    if (!loop->proceed->list->block || !can_inline(loop, wrapper) || !split_loop_header(loop))
        return false;
    Block *before = call->list->block;
    const Block *after = split_loop_block(loop, call->previous);
    const IdMap ids = choose_new_ids(loop, wrapper, before);
    const Instruction *end = block_terminator(wrapper->last_block);
    for (const Block *block = wrapper->first_block; block && context_ok(module->context);
         block = block->next) {
        const Cursor at = cursor_in_block(module, loop_block(loop, new_id_for(&ids, block_label(block))));
        for (const Instruction *each = block->instructions.first->next; each; each = each->next) {
            if (each == end)
                build_statement(at, SpvOpBranch, OPERANDS(block_label(after)));
            else if (effect_of(module, each) != EFFECT_DEBUG)
                copy_instruction(at, &ids, each);
        }
    }
    instruction_rewrite(module, block_terminator(before), SpvOpBranch, OPERANDS(block_label(before->next)));
    instruction_rewrite(module, call, SpvOpCopyObject, OPERANDS(new_id_for(&ids, operand(end, 0))));
    return context_ok(module->context);
}
