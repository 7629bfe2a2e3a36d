/* Makes a module of some entry points and of what they reach. */
#include "spirv/ir/build.h"
#include "spirv/passes/link.h"
#include "spirv/passes/passes.h"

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

/* Merged types would keep the first one's names, and Mesa 22 fails an OpCopyLogical between structs whose names differ. */
static void strip_names_of_structs(Module *module)
{
    for (Instruction *each = module->sections[SECTION_NAMES].first; each; each = each->next)
        if (module_definition(module, operand(each, 0))->opcode == SpvOpTypeStruct)
            instruction_remove(module, each);
}

static bool is_mode_of(const Instruction *instruction, const IdMap *functions)
{
    return (instruction->opcode == SpvOpExecutionMode || instruction->opcode == SpvOpExecutionModeId) &&
           id_map_word(functions, operand(instruction, 0));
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

Module *extract_entry_points(Module *source)
{
    Context *context = source->context;
    const Instruction *model = source->sections[SECTION_MEMORY_MODEL].first;
    Module *module = module_create(context, source->version, operand(model, 0), operand(model, 1));
    if (!module)
        return NULL;
    strip_debug_information(source);
    strip_names_of_structs(source);
    Linker linker = link_open(module, source);

    IdMap functions = {0};
    for (const Instruction *each = source->sections[SECTION_ENTRY_POINTS].first; each; each = each->next) {
        link_want_operands(&linker, each);
        id_map_set_word(context, &functions, operand(each, 1), true);
    }
    for (const Instruction *each = source->sections[SECTION_MODES].first; each; each = each->next)
        if (is_mode_of(each, &functions))
            link_want_operands(&linker, each);
    /* This constant counts though nothing refers to it. */
    for (const Instruction *each = source->sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (each->opcode == SpvOpDecorate && operand(each, 1) == SpvDecorationBuiltIn &&
            operand(each, 2) == SpvBuiltInWorkgroupSize)
            link_want_operands(&linker, each);

    link_copy(&linker);
    for (const Instruction *each = source->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        link_copy_statement(&linker, each);
    for (const Instruction *each = source->sections[SECTION_MODES].first; each; each = each->next)
        if (is_mode_of(each, &functions))
            link_copy_statement(&linker, each);
    for (Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        remove_repeats_in_interface(module, each);
    return context_ok(context) ? module : NULL;
}
