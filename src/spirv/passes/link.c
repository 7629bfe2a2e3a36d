#include "spirv/passes/link.h"

#include "spirv/ir/build.h"

typedef enum LinkState {
    LEFT_BEHIND,
    WANTED,
    BOUND, /* to something of the target's, which keeps its own name and decorations */
} LinkState;

static LinkState state_of(const Linker *linker, uint32_t id)
{
    return id_map_word(&linker->states, id);
}

static uint32_t new_id_of(Linker *linker, uint32_t id)
{
    if (id && !id_map_word(&linker->new_ids, id))
        id_map_set_word(linker->target->context, &linker->new_ids, id, module_new_id(linker->target));
    return id_map_word(&linker->new_ids, id);
}

void link_bind(Linker *linker, uint32_t id, uint32_t target_id)
{
    id_map_set_word(linker->target->context, &linker->states, id, BOUND);
    id_map_set_word(linker->target->context, &linker->new_ids, id, target_id);
}

static void want(Linker *linker, WordList *pending, uint32_t id)
{
    if (id && state_of(linker, id) == LEFT_BEHIND) {
        id_map_set_word(linker->target->context, &linker->states, id, WANTED);
        word_list_append(linker->target->context, pending, &id, 1);
    }
}

static void want_operands(Linker *linker, WordList *pending, const Instruction *instruction)
{
    want(linker, pending, instruction->type);
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->kinds[i] == OPERAND_ID)
            want(linker, pending, instruction->operands[i]);
}

static void want_body(Linker *linker, WordList *pending, const Function *function)
{
    for (const Instruction *each = function->header.first; each; each = function_next(each)) {
        want(linker, pending, each->result);
        want_operands(linker, pending, each);
    }
}

uint32_t link_function(Linker *linker, uint32_t id)
{
    WordList pending = {0};
    want(linker, &pending, id);
    while (pending.count) {
        const Instruction *definition = module_definition(linker->source, pending.words[--pending.count]);
        if (definition->opcode == SpvOpFunction)
            want_body(linker, &pending, definition->list->function);
        else
            want_operands(linker, &pending, definition);
    }
    return new_id_of(linker, id);
}

static void renumber_operands(Linker *linker, const Instruction *instruction, WordList *operands)
{
    operands->count = 0;
    word_list_append(linker->target->context, operands, instruction->operands, instruction->count);
    for (size_t i = 0; i < operands->count; i++)
        if (instruction->kinds[i] == OPERAND_ID)
            operands->words[i] = new_id_of(linker, operands->words[i]);
}

static void copy_instruction(Linker *linker, Cursor at, const Instruction *instruction, WordList *scratch)
{
    renumber_operands(linker, instruction, scratch);
    uint32_t type = new_id_of(linker, instruction->type);
    uint32_t result = new_id_of(linker, instruction->result);
    build_instruction(at, instruction->opcode, type, result, scratch->words, scratch->count);
}

static void copy_declarations(Linker *linker, Section section, WordList *scratch)
{
    Module *target = linker->target;
    for (const Instruction *each = linker->source->sections[section].first; each; each = each->next) {
        uint32_t id = each->opcode == SpvOpTypeForwardPointer ? operand(each, 0) : each->result;
        if (section > SECTION_EXTENSIONS && state_of(linker, id) != WANTED)
            continue;
        if (declaration_is_unique(each->opcode)) {
            renumber_operands(linker, each, scratch);
            uint32_t declared = declare_unique(target, each->opcode, scratch->words, scratch->count);
            if (id)
                link_bind(linker, id, declared);
            continue;
        }
        copy_instruction(linker, cursor_in_section(target, section), each, scratch);
        if (each->opcode == SpvOpVariable)
            word_list_append(target->context, &linker->variables, &(uint32_t){new_id_of(linker, id)}, 1);
    }
}

static void copy_annotations(Linker *linker, Section section, WordList *scratch)
{
    for (const Instruction *each = linker->source->sections[section].first; each; each = each->next)
        if (state_of(linker, operand(each, 0)) == WANTED)
            copy_instruction(linker, cursor_in_section(linker->target, section), each, scratch);
}

static void copy_function(Linker *linker, const Function *function, WordList *scratch)
{
    const Cursor at = cursor_after_functions(linker->target);
    for (const Instruction *each = function->header.first; each; each = function_next(each))
        copy_instruction(linker, at, each, scratch);
    build_statement(at, SpvOpFunctionEnd, NULL, 0);
}

void link_copy(Linker *linker)
{
    WordList scratch = {0};
    const Section declarations[] = {SECTION_CAPABILITIES, SECTION_EXTENSIONS, SECTION_IMPORTS, SECTION_BASICS,
                                    SECTION_GLOBALS};
    for (size_t i = 0; i < LENGTH_OF(declarations); i++)
        copy_declarations(linker, declarations[i], &scratch);
    for (const Function *each = linker->source->first_function; each; each = each->next)
        if (state_of(linker, each->header.first->result) == WANTED)
            copy_function(linker, each, &scratch);
    copy_annotations(linker, SECTION_NAMES, &scratch);
    copy_annotations(linker, SECTION_DECORATIONS, &scratch);
}
