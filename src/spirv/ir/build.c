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

Cursor cursor_for_operand(Module *module, Instruction *instruction)
{
    Instruction *previous = instruction->previous;
    bool is_merged =
        previous && (previous->opcode == SpvOpSelectionMerge || previous->opcode == SpvOpLoopMerge);
    return cursor_before(module, is_merged ? previous : instruction);
}

Cursor cursor_at_function_start(Module *module, Function *function)
{
    Instruction *last = function->first_block->instructions.first;
    while (last->next && last->next->opcode == SpvOpVariable)
        last = last->next;
    return cursor_after(module, last);
}

uint32_t build_load(Cursor at, uint32_t variable)
{
    return build_value(at, SpvOpLoad, module_pointee_of(at.module, variable)->result, &variable, 1);
}

void build_store(Cursor at, uint32_t variable, uint32_t value)
{
    build_statement(at, SpvOpStore, OPERANDS(variable, value));
}

uint32_t build_part_pointer(Cursor at, uint32_t pointer, uint32_t type, uint32_t index)
{
    uint32_t storage = operand(module_type_of(at.module, pointer), 0);
    return build_value(at, SpvOpAccessChain, declare_pointer(at.module, storage, type),
                       OPERANDS(pointer, index));
}

uint32_t build_bitcast(Cursor at, uint32_t type, uint32_t value)
{
    return module_definition(at.module, value)->type == type ? value
                                                             : build_value(at, SpvOpBitcast, type, &value, 1);
}

uint32_t build_uint_select(Cursor at, uint32_t condition, uint32_t if_true, uint32_t if_false)
{
    return build_value(at, SpvOpSelect, declare_type(at.module, TYPE_UINT),
                       OPERANDS(condition, if_true, if_false));
}

uint32_t build_comparison(Cursor at, uint32_t opcode, uint32_t left, uint32_t right)
{
    return build_value(at, opcode, declare_type(at.module, TYPE_BOOL), OPERANDS(left, right));
}

void build_any_return(Cursor at, const Function *function)
{
    uint32_t type = function->header.first->type;
    if (module_definition(at.module, type)->opcode == SpvOpTypeVoid)
        build_statement(at, SpvOpReturn, NULL, 0);
    else
        build_statement(at, SpvOpReturnValue, OPERANDS(declare_global(at.module, SpvOpUndef, type, NULL, 0)));
}

uint32_t build_function_start(Module *module, uint32_t id, uint32_t parameter_type)
{
    const Cursor at = cursor_after_functions(module);
    const uint32_t signature[] = {declare_type(module, TYPE_VOID), parameter_type};
    uint32_t type = declare_unique(module, SpvOpTypeFunction, signature, parameter_type ? 2 : 1);
    build_instruction(at, SpvOpFunction, signature[0], id, OPERANDS(SpvFunctionControlMaskNone, type));
    uint32_t parameter =
        parameter_type ? build_value(at, SpvOpFunctionParameter, parameter_type, NULL, 0) : 0;
    build_value(at, SpvOpLabel, 0, NULL, 0);
    return parameter;
}

void build_function_end(Module *module)
{
    build_statement(cursor_after_functions(module), SpvOpReturn, NULL, 0);
    build_statement(cursor_after_functions(module), SpvOpFunctionEnd, NULL, 0);
}

static void build_selection(Module *module, uint32_t condition, IfElse selection)
{
    const Cursor at = cursor_after_functions(module);
    uint32_t then = module_new_id(module);
    build_statement(at, SpvOpSelectionMerge, OPERANDS(selection.merge, SpvSelectionControlMaskNone));
    build_statement(at, SpvOpBranchConditional, OPERANDS(condition, then, selection.otherwise));
    build_instruction(at, SpvOpLabel, 0, then, NULL, 0);
}

uint32_t build_if(Module *module, uint32_t condition)
{
    uint32_t merge = module_new_id(module);
    build_selection(module, condition, (IfElse){merge, merge});
    return merge;
}

IfElse build_if_else(Module *module, uint32_t condition)
{
    IfElse selection = {.otherwise = module_new_id(module)};
    selection.merge = module_new_id(module);
    build_selection(module, condition, selection);
    return selection;
}

void build_else(Module *module, IfElse selection)
{
    build_statement(cursor_after_functions(module), SpvOpBranch, &selection.merge, 1);
    build_instruction(cursor_after_functions(module), SpvOpLabel, 0, selection.otherwise, NULL, 0);
}

void build_end_if(Module *module, uint32_t merge)
{
    build_statement(cursor_after_functions(module), SpvOpBranch, &merge, 1);
    build_instruction(cursor_after_functions(module), SpvOpLabel, 0, merge, NULL, 0);
}

bool declaration_is_unique(uint32_t opcode)
{
    Section section = section_of(opcode);
    return section <= SECTION_IMPORTS || section == SECTION_BASICS || opcode == SpvOpTypeFunction;
}

static bool declares(const Instruction *instruction, uint32_t opcode, const uint32_t *operands, size_t count)
{
    return instruction->opcode == opcode && instruction->count == count &&
           (!count || !memcmp(instruction->operands, operands, count * sizeof *operands));
}

static const Instruction *find_declaration(const Module *module, uint32_t opcode, const uint32_t *operands,
                                           size_t count)
{
    for (const Instruction *each = module->sections[section_of(opcode)].first; each; each = each->next)
        if (declares(each, opcode, operands, count))
            return each;
    return NULL;
}

static uint32_t find_or_declare(Module *module, uint32_t opcode, const uint32_t *operands, size_t count)
{
    const Instruction *found = find_declaration(module, opcode, operands, count);
    if (found)
        return found->result;
    uint32_t result = grammar_find(opcode)->has_result ? module_new_id(module) : 0;
    build_instruction(cursor_in_section(module, section_of(opcode)), opcode, 0, result, operands, count);
    return result;
}

uint32_t declare_unique(Module *module, uint32_t opcode, const uint32_t *operands, size_t count)
{
    if (opcode != SpvOpTypeFunction || !count)
        return find_or_declare(module, opcode, operands, count);
    /* These stand among the constants, which are too many to search for each new function. A pass may have
     * removed the one that was found last. */
    uint32_t last = id_map_word(&module->function_types, operands[count - 1]);
    if (!declares(module_definition(module, last), opcode, operands, count)) {
        last = find_or_declare(module, opcode, operands, count);
        id_map_set_word(module->context, &module->function_types, operands[count - 1], last);
    }
    return last;
}

bool module_has_capability(const Module *module, uint32_t capability)
{
    return find_declaration(module, SpvOpCapability, &capability, 1);
}

bool is_storage_only(const Module *module, const Instruction *type)
{
    const Instruction *scalar = module_scalar_of(module, type);
    uint32_t bits = operand(scalar, 0);
    if (scalar->opcode == SpvOpTypeFloat)
        return bits == 16 && !module_has_capability(module, SpvCapabilityFloat16);
    return scalar->opcode == SpvOpTypeInt && bits < 32 &&
           !module_has_capability(module, bits == 16 ? SpvCapabilityInt16 : SpvCapabilityInt8);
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
    case TYPE_UVEC3:
        return declare_composite(module, SpvOpTypeVector, TYPE_UINT, 3);
    case TYPE_UVEC4:
        return declare_composite(module, SpvOpTypeVector, TYPE_UINT, 4);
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
        if (value <= MAX_ID_BOUND) /* the map grows with its greatest key */
            id_map_set_word(module->context, &module->uint_constants, value, id);
    }
    return id;
}

uint32_t declare_bool(Module *module, bool value)
{
    uint32_t type = declare_type(module, TYPE_BOOL);
    return build_value(cursor_in_section(module, SECTION_BASICS),
                       value ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
}

uint32_t declare_global(Module *module, uint32_t opcode, uint32_t type, const uint32_t *operands,
                        size_t count)
{
    return build_value(cursor_in_section(module, SECTION_GLOBALS), opcode, type, operands, count);
}

uint32_t declare_pointer(Module *module, uint32_t storage, uint32_t pointee)
{
    return declare_global(module, SpvOpTypePointer, 0, OPERANDS(storage, pointee));
}

uint32_t declare_variable(Module *module, uint32_t storage, uint32_t type)
{
    return declare_global(module, SpvOpVariable, declare_pointer(module, storage, type), &storage, 1);
}

uint32_t declare_local(Module *module, Function *function, uint32_t type)
{
    uint32_t pointer = declare_pointer(module, SpvStorageClassFunction, type);
    return build_value(cursor_after(module, function->first_block->instructions.first), SpvOpVariable,
                       pointer, OPERANDS(SpvStorageClassFunction));
}

void declare_in_interfaces(Module *module, const WordList *variables)
{
    if (!variables->count)
        return;
    Context *context = module->context;
    IdMap listed_by = {0};
    for (Instruction *entry = module->sections[SECTION_ENTRY_POINTS].first; entry; entry = entry->next) {
        if (entry->opcode != SpvOpEntryPoint)
            continue;
        WordList operands = {0};
        word_list_append(context, &operands, entry->operands, entry->count);
        for (uint32_t i = 0; i < entry->count; i++)
            if (entry->kinds[i] == OPERAND_ID)
                id_map_set(context, &listed_by, entry->operands[i], entry);
        for (size_t i = 0; i < variables->count; i++) {
            const uint32_t variable = variables->words[i];
            const bool is_input = operand(module_definition(module, variable), 0) == SpvStorageClassInput;
            if ((module->version >= VERSION_1_4 || is_input) && id_map_get(&listed_by, variable) != entry)
                word_list_append(context, &operands, &variable, 1);
        }
        instruction_rewrite(module, entry, SpvOpEntryPoint, operands.words, operands.count);
    }
}

void replace_scopes(Module *module, Instruction *instruction, SpvScope from, SpvScope to)
{
    for (uint32_t i = 0, scope; instruction->scopes >> i; i++)
        if (((instruction->scopes >> i) & 1) && module_constant(module, operand(instruction, i), &scope) &&
            scope == from)
            instruction->operands[i] = declare_uint(module, to);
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
