#include "spirv/passes/extract.h"

#include "spirv/ir/build.h"

#include <string.h>

static bool is_debug_information(const Module *module, const Instruction *instruction)
{
    if (instruction->opcode != SpvOpExtInst && instruction->opcode != OP_EXT_INST_WITH_FORWARD_REFS)
        return instruction->opcode == SpvOpLine || instruction->opcode == SpvOpNoLine;
    const char *set = operand_string(module_definition(module, operand(instruction, 0)), 0);
    return strstr(set, "DebugInfo") || (!strncmp(set, "NonSemantic.", strlen("NonSemantic.")) &&
                                        strcmp(set, "NonSemantic.DebugPrintf") != 0);
}

/* Debug information would bring the whole module with it. */
static void strip_debug_information(Module *module)
{
    for (Function *function = module->first_function; function; function = function->next)
        for (Instruction *each = function->header.first; each; each = function_next(each))
            if (is_debug_information(module, each))
                instruction_remove(module, each);
    for (Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (each->opcode == SpvOpDecorateString || each->opcode == SpvOpMemberDecorateString ||
            (each->opcode == SpvOpDecorateId && operand(each, 1) == SpvDecorationCounterBuffer))
            instruction_remove(module, each);
}

/* Merged types would keep the first one's names, and Mesa 22 fails an OpCopyLogical between structs whose
 * names differ. */
static void strip_names_of_structs(Module *module)
{
    for (Instruction *each = module->sections[SECTION_NAMES].first; each; each = each->next)
        if (module_definition(module, operand(each, 0))->opcode == SpvOpTypeStruct)
            instruction_remove(module, each);
}

LinkSource prepare_extraction(Module *module)
{
    strip_debug_information(module);
    strip_names_of_structs(module);
    return link_source(module);
}

/* Equal variables have been merged. */
static void remove_repeats_in_interface(Module *module, Instruction *entry)
{
    WordList operands = {0};
    IdMap listed = {0};
    for (uint32_t i = 0; i < entry->count; i++) {
        bool is_id = entry->kinds[i] == OPERAND_ID;
        if (!is_id || !id_map_word(&listed, entry->operands[i]))
            word_list_append(module->context, &operands, &entry->operands[i], 1);
        if (is_id)
            id_map_set_word(module->context, &listed, entry->operands[i], true);
    }
    instruction_rewrite(module, entry, SpvOpEntryPoint, operands.words, operands.count);
}

static Linker open_extraction(Context *context, const LinkSource *source)
{
    const Instruction *model = source->module->sections[SECTION_MEMORY_MODEL].first;
    return link_open(context,
                     module_create(context, source->module->version, operand(model, 0), operand(model, 1)),
                     *source);
}

/* The entry points from `first` up to `end`. */
static Module *finish_extraction(Linker *linker, const Instruction *first, const Instruction *end)
{
    const DecorationIndex *modes = &linker->source.modes;
    for (const Instruction *entry = first; entry != end; entry = entry->next) {
        link_want_operands(linker, entry);
        for (const Decoration *each = decorations_of(modes, operand(entry, 1)); each; each = each->next)
            link_want_operands(linker, each->instruction);
    }
    link_copy(linker);

    IdMap has_modes = {0}; /* by function, which several entry points may share */
    for (const Instruction *entry = first; entry != end; entry = entry->next) {
        link_copy_statement(linker, entry);
        if (id_map_word(&has_modes, operand(entry, 1)))
            continue;
        id_map_set_word(linker->context, &has_modes, operand(entry, 1), true);
        for (const Decoration *each = decorations_of(modes, operand(entry, 1)); each; each = each->next)
            link_copy_statement(linker, each->instruction);
    }
    for (Instruction *each = linker->target->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        remove_repeats_in_interface(linker->target, each);
    return context_ok(linker->context) ? linker->target : NULL;
}

Module *extract_all_entry_points(const LinkSource *source)
{
    const InstructionList *sections = source->module->sections;
    Linker linker = open_extraction(source->module->context, source);
    if (!linker.target)
        return NULL;
    /* This constant counts though nothing refers to it. */
    for (const Instruction *each = sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (each->opcode == SpvOpDecorate && operand(each, 1) == SpvDecorationBuiltIn &&
            operand(each, 2) == SpvBuiltInWorkgroupSize)
            link_want_operands(&linker, each);
    return finish_extraction(&linker, sections[SECTION_ENTRY_POINTS].first, NULL);
}

Module *extract_entry_point(Context *context, const LinkSource *source, const Instruction *entry)
{
    Linker linker = open_extraction(context, source);
    return linker.target ? finish_extraction(&linker, entry, entry->next) : NULL;
}
