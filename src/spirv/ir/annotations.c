#include "spirv/ir/annotations.h"

#include <string.h>

/* glslang ends a function's name with its parameter types: "name(u1;b1;". */
uint32_t module_find_name(const Module *module, const char *name)
{
    size_t length = strlen(name);
    for (const Instruction *each = module->sections[SECTION_NAMES].first; each; each = each->next) {
        const char *text = each->opcode == SpvOpName ? operand_string(each, 1) : "";
        if (strncmp(text, name, length) != 0 || (text[length] != '(' && text[length]))
            continue;
        const Instruction *named = module_definition(module, operand(each, 0));
        if (named->opcode == SpvOpFunction || (named->list && !named->list->function))
            return named->result;
    }
    return 0;
}

DecorationIndex index_section(const Module *module, Section section)
{
    DecorationIndex index = {0};
    for (Instruction *each = module->sections[section].last; each; each = each->previous) {
        Decoration *decoration = context_allocate(module->context, sizeof *decoration);
        if (!decoration)
            break;
        *decoration = (Decoration){each, id_map_get(&index.by_target, operand(each, 0))};
        id_map_set(module->context, &index.by_target, operand(each, 0), decoration);
    }
    return index;
}

uint32_t decoration_kind(const Instruction *instruction)
{
    bool is_of_member = instruction->opcode == SpvOpMemberDecorate ||
                        instruction->opcode == SpvOpMemberDecorateString ||
                        instruction->opcode == OP_MEMBER_DECORATE_ID;
    return operand(instruction, is_of_member ? 2 : 1);
}

Instruction *find_decoration(const DecorationIndex *index, uint32_t id, uint32_t kind)
{
    for (const Decoration *each = decorations_of(index, id); each; each = each->next)
        if (decoration_kind(each->instruction) == kind)
            return each->instruction;
    return NULL;
}
