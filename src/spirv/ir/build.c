#include "spirv/ir/build.h"

#include <string.h>

void build_instruction(Cursor at, uint32_t opcode, uint32_t type, uint32_t result, const uint32_t *operands,
                       size_t count)
{
    Instruction *instruction = instruction_create(at.module, opcode, type, result, operands, count);
    if (instruction && at.list)
        instruction_insert(at.list, at.before, instruction);
    else if (instruction)
        module_append_code(at.module, instruction);
}

uint32_t build_value(Cursor at, uint32_t opcode, uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t result = module_new_id(at.module);
    build_instruction(at, opcode, type, result, operands, count);
    return result;
}

void build_statement(Cursor at, uint32_t opcode, const uint32_t *operands, size_t count)
{
    build_instruction(at, opcode, 0, 0, operands, count);
}

void build_decoration(Module *module, uint32_t opcode, const uint32_t *operands, size_t count)
{
    build_statement(cursor_in_section(module, SECTION_DECORATIONS), opcode, operands, count);
}

bool declaration_is_unique(uint32_t opcode)
{
    Section section = section_of(opcode);
    return section <= SECTION_IMPORTS || section == SECTION_BASICS || opcode == SpvOpTypeFunction;
}

static const Instruction *find_declaration(const Module *module, uint32_t opcode, const uint32_t *operands,
                                           size_t count)
{
    for (const Instruction *each = module->sections[section_of(opcode)].first; each; each = each->next)
        if (each->opcode == opcode && each->count == count &&
            (!count || !memcmp(each->operands, operands, count * sizeof *operands)))
            return each;
    return NULL;
}

uint32_t declare_unique(Module *module, uint32_t opcode, const uint32_t *operands, size_t count)
{
    const Instruction *found = find_declaration(module, opcode, operands, count);
    if (found)
        return found->result;
    uint32_t result = grammar_find(opcode)->has_result ? module_new_id(module) : 0;
    build_instruction(cursor_in_section(module, section_of(opcode)), opcode, 0, result, operands, count);
    return result;
}

bool module_has_capability(const Module *module, uint32_t capability)
{
    return find_declaration(module, SpvOpCapability, &capability, 1);
}

void declare_capability(Module *module, uint32_t capability)
{
    declare_unique(module, SpvOpCapability, &capability, 1);
}

void declare_extension(Module *module, const char *name)
{
    uint32_t words[32] = {0};
    size_t length = strnlen(name, sizeof words - 1);
    memcpy(words, name, length);
    declare_unique(module, SpvOpExtension, words, length / sizeof *words + 1);
}

static uint32_t declare_composite(Module *module, uint32_t opcode, BasicType element, uint32_t length)
{
    uint32_t element_id = declare_type(module, element);
    return declare_unique(module, opcode, OPERANDS(element_id, length));
}

static uint32_t find_or_declare_type(Module *module, BasicType type)
{
    switch (type) {
    case TYPE_VOID:
        return declare_unique(module, SpvOpTypeVoid, NULL, 0);
    case TYPE_BOOL:
        return declare_unique(module, SpvOpTypeBool, NULL, 0);
    case TYPE_UINT:
        return declare_unique(module, SpvOpTypeInt, OPERANDS(32, 0));
    case TYPE_FLOAT:
        return declare_unique(module, SpvOpTypeFloat, OPERANDS(32));
    case TYPE_BVEC2:
        return declare_composite(module, SpvOpTypeVector, TYPE_BOOL, 2);
    case TYPE_UVEC2:
        return declare_composite(module, SpvOpTypeVector, TYPE_UINT, 2);
    case TYPE_VEC2:
        return declare_composite(module, SpvOpTypeVector, TYPE_FLOAT, 2);
    case TYPE_VEC3:
        return declare_composite(module, SpvOpTypeVector, TYPE_FLOAT, 3);
    default:
        return declare_composite(module, SpvOpTypeMatrix, TYPE_VEC3, 4);
    }
}

uint32_t declare_type(Module *module, BasicType type)
{
    if (!id_map_word(&module->basic_types, type))
        id_map_set_word(module->context, &module->basic_types, type, find_or_declare_type(module, type));
    return id_map_word(&module->basic_types, type);
}

uint32_t declare_uint(Module *module, uint32_t value)
{
    uint32_t id = id_map_word(&module->uint_constants, value);
    if (!id) {
        uint32_t type = declare_type(module, TYPE_UINT);
        id = build_value(cursor_in_section(module, SECTION_BASICS), SpvOpConstant, type, &value, 1);
        id_map_set_word(module->context, &module->uint_constants, value, id);
    }
    return id;
}

void declare_in_interfaces(Module *module, const WordList *variables)
{
    if (module->version < VERSION_1_4 || !variables->count)
        return;
    Context *context = module->context;
    for (Instruction *entry = module->sections[SECTION_ENTRY_POINTS].first; entry; entry = entry->next) {
        if (entry->opcode != SpvOpEntryPoint)
            continue;
        WordList operands = {0};
        word_list_append(context, &operands, entry->operands, entry->count);
        for (size_t i = 0; i < variables->count; i++) {
            uint32_t at = 0;
            while (at < entry->count &&
                   (entry->kinds[at] != OPERAND_ID || entry->operands[at] != variables->words[i]))
                at++;
            if (at == entry->count)
                word_list_append(context, &operands, &variables->words[i], 1);
        }
        instruction_rewrite(module, entry, SpvOpEntryPoint, operands.words, operands.count);
    }
}

Uint build_uint_from(Cursor at, uint32_t id)
{
    Uint number = {0};
    if (module_constant(at.module, id, &number.value))
        return number;

    const Instruction *type = module_type_of(at.module, id);
    if (type->opcode != SpvOpTypeInt)
        context_refuse(at.module->context, "%%%u is not an integer", id);
    uint32_t uint_type = declare_type(at.module, TYPE_UINT);
    if (type->result == uint_type)
        return (Uint){.id = id};
    uint32_t conversion = operand(type, 0) == 32 ? SpvOpBitcast : SpvOpUConvert;
    return (Uint){.id = build_value(at, conversion, uint_type, &id, 1)};
}

Uint build_uint_operation(Cursor at, uint32_t opcode, Uint left, Uint right)
{
    if (!left.id && !right.id) {
        uint64_t value =
            opcode == SpvOpIAdd ? (uint64_t)left.value + right.value : (uint64_t)left.value * right.value;
        return (Uint){.value = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX};
    }
    uint32_t type = declare_type(at.module, TYPE_UINT);
    uint32_t left_id = uint_id(at.module, left);
    uint32_t right_id = uint_id(at.module, right);
    if (at.list && !at.list->function)
        return (Uint){.id = build_value(at, SpvOpSpecConstantOp, type, OPERANDS(opcode, left_id, right_id))};
    return (Uint){.id = build_value(at, opcode, type, OPERANDS(left_id, right_id))};
}

uint32_t uint_id(Module *module, Uint number)
{
    return number.id ? number.id : declare_uint(module, number.value);
}
