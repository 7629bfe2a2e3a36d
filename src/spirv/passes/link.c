#include "spirv/passes/link.h"

#include "spirv/ir/build.h"
#include "spirv/ir/declarations.h"

typedef enum LinkState {
    LEFT_BEHIND,
    WANTED,
    BOUND, /* to something of the target's, which keeps its own name and decorations */
} LinkState;

Linker link_open(Module *target, const Module *source)
{
    return (Linker){target, source, .decorations = index_decorations(source)};
}

static LinkState state_of(const Linker *linker, uint32_t id)
{
    return id_map_word(&linker->states, id);
}

static uint32_t new_id_of(Linker *linker, uint32_t id)
{
    if (id && !id_map_word(&linker->new_ids, id))
        id_map_set_word(linker->source->context, &linker->new_ids, id, module_new_id(linker->target));
    return id_map_word(&linker->new_ids, id);
}

void link_bind(Linker *linker, uint32_t id, uint32_t target_id)
{
    id_map_set_word(linker->source->context, &linker->states, id, BOUND);
    id_map_set_word(linker->source->context, &linker->new_ids, id, target_id);
}

static void mark(Linker *linker, uint32_t id)
{
    if (id && state_of(linker, id) == LEFT_BEHIND) {
        id_map_set_word(linker->source->context, &linker->states, id, WANTED);
        word_list_append(linker->source->context, &linker->scratch, &id, 1);
    }
}

/* The grammar may lack a decoration, a mode or a loop's hint, but their parameters are literals. */
static bool has_literal_parameters(uint32_t opcode)
{
    return opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate || opcode == SpvOpExecutionMode ||
           opcode == SpvOpLoopMerge || opcode == SpvOpTypeFloat;
}

static void mark_operands(Linker *linker, const Instruction *instruction)
{
    bool is_understood = instruction->is_known;
    mark(linker, instruction->type);
    for (uint32_t i = 0; i < instruction->count; i++) {
        if (instruction->kinds[i] == OPERAND_ID)
            mark(linker, instruction->operands[i]);
        is_understood &=
            instruction->kinds[i] != OPERAND_UNKNOWN || has_literal_parameters(instruction->opcode);
    }
    if (!is_understood)
        context_refuse(linker->source->context,
                       "opcode %u or one of its operands is unknown, so it cannot be linked",
                       instruction->opcode);
}

static void mark_definition(Linker *linker, uint32_t id)
{
    const Instruction *definition = module_definition(linker->source, id);
    if (!definition->result)
        context_refuse(linker->source->context, "%%%u has no definition that is known", id);
    for (const Decoration *each = decorations_of(&linker->decorations, id); each; each = each->next)
        mark_operands(linker, each->instruction);
    if (definition->opcode != SpvOpFunction) {
        mark_operands(linker, definition);
        return;
    }
    for (const Instruction *each = definition; each; each = function_next(each)) {
        mark(linker, each->result);
        if (each == definition || !each->result)
            mark_operands(linker, each);
    }
}

static void mark_all_that_is_reached(Linker *linker)
{
    while (linker->scratch.count)
        mark_definition(linker, linker->scratch.words[--linker->scratch.count]);
}

uint32_t link_want(Linker *linker, uint32_t id)
{
    mark(linker, id);
    mark_all_that_is_reached(linker);
    return new_id_of(linker, id);
}

void link_want_operands(Linker *linker, const Instruction *instruction)
{
    mark_operands(linker, instruction);
    mark_all_that_is_reached(linker);
}

/* Appends the operands from `first` on to the scratch list. */
static void append_renumbered(Linker *linker, const Instruction *instruction, uint32_t first)
{
    for (uint32_t i = first; i < instruction->count; i++) {
        uint32_t word = instruction->operands[i];
        word = instruction->kinds[i] == OPERAND_ID ? new_id_of(linker, word) : word;
        word_list_append(linker->source->context, &linker->scratch, &word, 1);
    }
}

static void copy_instruction(Linker *linker, Cursor at, const Instruction *instruction)
{
    WordList *operands = &linker->scratch;
    operands->count = 0;
    append_renumbered(linker, instruction, 0);
    uint32_t type = new_id_of(linker, instruction->type);
    uint32_t result = new_id_of(linker, instruction->result);
    if (!context_ok(linker->source->context))
        return;
    /* Its two types must differ, and may have been merged. */
    bool is_plain_copy = instruction->opcode == SpvOpCopyLogical &&
                         module_definition(at.module, operands->words[0])->type == type;
    build_instruction(at, is_plain_copy ? SpvOpCopyObject : instruction->opcode, type, result,
                      operands->words, operands->count);
    operands->count = 0;
}

void link_copy_statement(Linker *linker, const Instruction *instruction)
{
    copy_instruction(linker, cursor_in_section(linker->target, section_of(instruction->opcode)), instruction);
}

/* An id that the target refers to already stays, and a variable with memory of its own is never another's. */
static bool may_be_merged(const Linker *linker, const Instruction *declaration)
{
    uint32_t storage = operand(declaration, 0);
    return declaration->result && !id_map_word(&linker->new_ids, declaration->result) &&
           (declaration->opcode != SpvOpVariable || storage == SpvStorageClassUniformConstant ||
            storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
            storage == SpvStorageClassInput);
}

/* Where the target has, or will have, the id of an equal declaration. */
static uint32_t *find_equal(Linker *linker, const Instruction *declaration)
{
    Context *context = linker->source->context;
    WordList *key = &linker->scratch;
    uint32_t type = new_id_of(linker, declaration->type);
    word_list_append(context, key, OPERANDS(declaration->opcode, declaration->count, type));
    append_renumbered(linker, declaration, 0);
    for (const Decoration *each = decorations_of(&linker->decorations, declaration->result); each;
         each = each->next) {
        word_list_append(context, key, OPERANDS(each->instruction->opcode, each->instruction->count));
        append_renumbered(linker, each->instruction, 1);
    }
    uint32_t *id = declarations_find(linker->target, key);
    key->count = 0;
    return id;
}

static uint32_t copy_unique(Linker *linker, const Instruction *declaration)
{
    append_renumbered(linker, declaration, 0);
    const WordList operands = linker->scratch;
    linker->scratch.count = 0;
    if (!context_ok(linker->source->context))
        return 0;
    return declare_unique(linker->target, declaration->opcode, operands.words, operands.count);
}

static void copy_declaration(Linker *linker, const Instruction *declaration)
{
    uint32_t *equal = may_be_merged(linker, declaration) ? find_equal(linker, declaration) : NULL;
    if (equal && *equal) {
        link_bind(linker, declaration->result, *equal);
    } else if (declaration_is_unique(declaration->opcode)) {
        link_bind(linker, declaration->result, copy_unique(linker, declaration));
    } else {
        link_copy_statement(linker, declaration);
        if (declaration->opcode == SpvOpVariable)
            word_list_append(linker->source->context, &linker->variables,
                             &(uint32_t){new_id_of(linker, declaration->result)}, 1);
    }
    if (equal)
        *equal = new_id_of(linker, declaration->result);
}

static void copy_globals(Linker *linker, Section section)
{
    for (const Instruction *each = linker->source->sections[section].first; each; each = each->next) {
        bool is_annotation = section == SECTION_NAMES || section == SECTION_DECORATIONS;
        uint32_t id =
            is_annotation || each->opcode == SpvOpTypeForwardPointer ? operand(each, 0) : each->result;
        if (each->opcode == SpvOpCapability || each->opcode == SpvOpExtension)
            copy_unique(linker, each);
        else if (each->opcode == SpvOpGroupDecorate || each->opcode == SpvOpGroupMemberDecorate)
            context_refuse(linker->source->context, "decoration groups cannot be linked");
        else if (state_of(linker, id) == WANTED && each->is_known)
            copy_declaration(linker, each);
    }
}

static void copy_function(Linker *linker, const Function *function)
{
    const Cursor at = cursor_after_functions(linker->target);
    for (const Instruction *each = function->header.first; each; each = function_next(each))
        copy_instruction(linker, at, each);
    build_statement(at, SpvOpFunctionEnd, NULL, 0);
}

void link_copy(Linker *linker)
{
    const Section declarations[] = {SECTION_CAPABILITIES, SECTION_EXTENSIONS, SECTION_IMPORTS,
                                    SECTION_SOURCES,      SECTION_BASICS,     SECTION_GLOBALS};
    for (size_t i = 0; i < LENGTH_OF(declarations); i++)
        copy_globals(linker, declarations[i]);
    for (const Function *each = linker->source->first_function; each && context_ok(linker->source->context);
         each = each->next)
        if (state_of(linker, each->header.first->result) == WANTED)
            copy_function(linker, each);
    copy_globals(linker, SECTION_NAMES);
    copy_globals(linker, SECTION_DECORATIONS);
}
