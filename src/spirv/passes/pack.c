#include "spirv/passes/pack.h"

#include "spirv/ir/flow.h"
#include "spirv/passes/link.h"

enum {
    /* Untuned. Buffer references that nest deeper than this keep their forward declarations. */
    MAX_ORDERING_ROUNDS = 8
};

typedef struct Packer {
    Context *context;
    const LinkSource *source;
    WordList words, id_bits;
    IdMap is_packed;
    bool has_queries;
} Packer;

static void pack_word(Packer *packer, uint32_t word, bool is_id)
{
    size_t at = packer->words.count;
    word_list_append(packer->context, &packer->id_bits, &(uint32_t){0}, at % 32 == 0);
    word_list_append(packer->context, &packer->words, &word, 1);
    if (context_ok(packer->context))
        packer->id_bits.words[at / 32] |= (uint32_t)is_id << (at % 32);
}

static void pack_instruction(Packer *packer, const Instruction *instruction)
{
    const bool is_logical_copy = instruction->opcode == SpvOpCopyLogical;
    const OpcodeGrammar *grammar = grammar_find(instruction->opcode);
    uint32_t length = 1u + grammar->has_type + grammar->has_result + instruction->count + is_logical_copy;
    pack_word(packer, (length << SpvWordCountShift) | instruction->opcode, false);
    if (grammar->has_type)
        pack_word(packer, instruction->type, true);
    if (grammar->has_result)
        pack_word(packer, instruction->result, true);
    for (uint32_t i = 0; i < instruction->count; i++)
        pack_word(packer, instruction->operands[i], instruction->kinds[i] == OPERAND_ID);
    if (is_logical_copy)
        pack_word(packer, module_definition(packer->source->module, operand(instruction, 0))->type, true);
}

static void pack_annotations(Packer *packer, const DecorationIndex *index, uint32_t id)
{
    for (const Decoration *each = id ? decorations_of(index, id) : NULL; each; each = each->next)
        if (each->instruction->is_known)
            pack_instruction(packer, each->instruction);
}

static void pack_definition(Packer *packer, const Instruction *definition)
{
    if (definition->opcode != SpvOpFunction) {
        pack_instruction(packer, definition);
        pack_annotations(packer, &packer->source->decorations, definition->result);
        return;
    }
    for (const Instruction *each = definition; each; each = function_next(each))
        pack_instruction(packer, each);
    pack_instruction(packer, &(Instruction){.opcode = SpvOpFunctionEnd});
    for (const Instruction *each = definition; each; each = function_next(each))
        pack_annotations(packer, &packer->source->decorations, each->result);
}

static void pack_part(Packer *packer, const Instruction *definition)
{
    const size_t header = packer->words.count, start = header + PART_HEADER_WORDS;
    for (uint32_t i = 0; i < PART_HEADER_WORDS; i++)
        pack_word(packer, 0, false);
    pack_definition(packer, definition);
    const size_t name = packer->words.count;
    if (definition->opcode == SpvOpFunction || is_variable(definition->opcode))
        pack_annotations(packer, &packer->source->names, definition->result);
    id_map_set_word(packer->context, &packer->is_packed, definition->result, true);
    packer->has_queries |= definition->opcode == SpvOpTypeRayQueryKHR;
    if (!context_ok(packer->context))
        return;
    packer->words.words[header + PART_RESULT] = definition->result;
    packer->words.words[header + PART_NAME_OFFSET] = (uint32_t)(name - start);
    packer->words.words[header + PART_LENGTH] = (uint32_t)(packer->words.count - start);
}

static bool refers_only_to_packed(const Packer *packer, const Instruction *instruction, uint32_t first)
{
    for (uint32_t i = first; i < instruction->count; i++)
        if (instruction->kinds[i] == OPERAND_ID && !id_map_word(&packer->is_packed, instruction->operands[i]))
            return false;
    return !instruction->type || id_map_word(&packer->is_packed, instruction->type);
}

static bool is_ready(const Packer *packer, const Instruction *declaration)
{
    if (!declaration->result || id_map_word(&packer->is_packed, declaration->result))
        return false;
    for (const Decoration *each = decorations_of(&packer->source->decorations, declaration->result); each;
         each = each->next)
        if (!refers_only_to_packed(packer, each->instruction, 1))
            return false;
    return refers_only_to_packed(packer, declaration, 0);
}

/* glslang declares every buffer reference forward. A type that is used before it is defined could never be
 * merged with its equal, and nor could anything that depends on it. So only cycles keep that order. */
static void pack_declarations(Packer *packer, const WordList *places)
{
    for (uint32_t round = 0; round <= MAX_ORDERING_ROUNDS; round++) {
        for (size_t i = 0; i < places->count; i++) {
            const Instruction *each = packer->source->declarations[places->words[i] - 1];
            uint32_t id = each->opcode == SpvOpTypeForwardPointer ? operand(each, 0) : each->result;
            if (each->opcode != SpvOpFunction &&
                (round < MAX_ORDERING_ROUNDS ? is_ready(packer, each) : !id_map_word(&packer->is_packed, id)))
                pack_part(packer, each);
        }
    }
}

PackedCode pack_functions(Module *module, const uint32_t *roots, size_t root_count, const WordList *imports)
{
    Context *context = module->context;
    Linker linker = link_open(context, NULL, link_source(module));
    for (size_t i = 0; i < imports->count; i++)
        link_bind(&linker, imports->words[i], 0);
    const WordList places = link_list_reached(&linker, roots, root_count);
    if (!context_ok(context))
        return (PackedCode){0};

    Packer packer = {context, .source = &linker.source};
    for (Section section = SECTION_CAPABILITIES; section <= SECTION_EXTENSIONS; section++)
        for (const Instruction *each = module->sections[section].first; each; each = each->next)
            if (each->is_known)
                pack_part(&packer, each);
    pack_declarations(&packer, &places);
    for (size_t root = 0; root < root_count; root++) {
        const WordList functions = functions_callees_first(module, roots[root]);
        for (size_t i = 0; i < functions.count; i++)
            if (!id_map_word(&packer.is_packed, functions.words[i]))
                pack_part(&packer, module_definition(module, functions.words[i]));
    }
    return (PackedCode){packer.words.words, packer.id_bits.words, packer.words.count, module->bound,
                        packer.has_queries};
}
