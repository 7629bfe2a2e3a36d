/* Declares, copies and replaces values, and tells what may be done with them. */
#include "spirv/ir/declarations.h"
#include "spirv/passes/lower_queries/effects.h"
#include "spirv/passes/optimize/optimizer.h"

#include <string.h>

static uint32_t current_id(const Optimizer *optimizer, uint32_t id)
{
    const Instruction *definition;
    while ((definition = id_map_get(&optimizer->module->definitions, id)) && definition->result != id)
        id = definition->result;
    return id;
}

void update_operands(const Optimizer *optimizer, Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++)
        if (instruction->kinds[i] == OPERAND_ID)
            instruction->operands[i] = current_id(optimizer, instruction->operands[i]);
}

static uint32_t *find_declared(Optimizer *optimizer, uint32_t opcode, uint32_t type, const uint32_t *operands,
                               size_t count)
{
    optimizer->key.count = 0;
    word_list_append(optimizer->context, &optimizer->key, OPERANDS(opcode, type));
    word_list_append(optimizer->context, &optimizer->key, operands, count);
    return declarations_find(&optimizer->declared, &optimizer->key);
}

/* Equal constants get one id, so that ids can be compared. */
void index_declarations(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        const bool is_value = is_constant(each) || each->opcode == SpvOpUndef;
        if ((!is_value && each->opcode != SpvOpTypePointer) ||
            decorations_of(&optimizer->decorations, each->result))
            continue;
        uint32_t *id = find_declared(optimizer, each->opcode, each->type, each->operands, each->count);
        if (id && !*id)
            *id = each->result;
        else if (id && is_value)
            replace_instruction(optimizer, each, *id);
    }
    for (Section section = 0; section < SECTION_COUNT; section++)
        for (Instruction *each = module->sections[section].first; each && section != SECTION_NAMES;
             each = each->next)
            update_operands(optimizer, each);
}

uint32_t declare(Optimizer *optimizer, uint32_t opcode, uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t *id = find_declared(optimizer, opcode, type, operands, count);
    if (id && !*id)
        *id = declare_global(optimizer->module, opcode, type, operands, count);
    return id ? *id : 0;
}

uint32_t declare_undefined(Optimizer *optimizer, uint32_t type)
{
    return declare(optimizer, SpvOpUndef, type, NULL, 0);
}

uint32_t declare_local_pointer(Optimizer *optimizer, uint32_t pointee)
{
    return declare(optimizer, SpvOpTypePointer, 0, OPERANDS(SpvStorageClassFunction, pointee));
}

static void decorate(Optimizer *optimizer, uint32_t opcode, uint32_t id, const uint32_t *operands,
                     size_t count)
{
    Instruction *instruction = instruction_create(optimizer->module, opcode, 0, 0, operands, count);
    Decoration *entry = context_allocate(optimizer->context, sizeof *entry);
    if (!instruction || !entry)
        return;
    instruction->operands[0] = id;
    instruction_insert(&optimizer->module->sections[SECTION_DECORATIONS], NULL, instruction);
    *entry = (Decoration){instruction, id_map_get(&optimizer->decorations.by_target, id)};
    id_map_set(optimizer->context, &optimizer->decorations.by_target, id, entry);
}

uint32_t add_local(Optimizer *optimizer, Function *function, uint32_t type)
{
    enum {
        MAX_DIMENSIONS = 64 /* a malformed type can contain itself */
    };
    Module *module = optimizer->module;
    const uint32_t variable =
        build_value(cursor_after(module, function->first_block->instructions.first), SpvOpVariable,
                    declare_local_pointer(optimizer, type), OPERANDS(SpvStorageClassFunction));
    const Instruction *element = module_definition(module, type);
    for (uint32_t i = 0; i < MAX_DIMENSIONS && element->opcode == SpvOpTypeArray; i++)
        element = module_definition(module, operand(element, 0));
    if (is_pointer_type(element->opcode) && operand(element, 0) == SpvStorageClassPhysicalStorageBuffer)
        decorate(optimizer, SpvOpDecorate, variable, OPERANDS(variable, SpvDecorationAliasedPointer));
    return variable;
}

Instruction *copy_instruction(Optimizer *optimizer, const Instruction *instruction)
{
    const size_t size = instruction->count * sizeof(uint32_t);
    Instruction *copy = context_allocate(optimizer->context, sizeof *copy + size);
    if (!copy)
        return NULL;
    *copy = *instruction;
    copy->operands = memcpy(copy + 1, instruction->operands, size);
    if (!instruction->result)
        return copy;
    copy->result = module_new_id(optimizer->module);
    for (const Decoration *each = decorations_of(&optimizer->decorations, instruction->result); each;
         each = each->next)
        decorate(optimizer, each->instruction->opcode, copy->result, each->instruction->operands,
                 each->instruction->count);
    if (!context_ok(optimizer->context))
        return NULL;
    id_map_set(optimizer->context, &optimizer->module->definitions, copy->result, copy);
    return context_ok(optimizer->context) ? copy : NULL;
}

void copy_precision(Optimizer *optimizer, uint32_t from, uint32_t to)
{
    if (find_decoration(&optimizer->decorations, from, SpvDecorationRelaxedPrecision))
        decorate(optimizer, SpvOpDecorate, to, OPERANDS(to, SpvDecorationRelaxedPrecision));
}

/* Most instructions come to this, so it is done in place where it can be. */
void turn_into_copy(Optimizer *optimizer, Instruction *instruction, uint32_t value)
{
    if (!instruction->count || instruction->kinds[0] != OPERAND_ID) {
        instruction_rewrite(optimizer->module, instruction, SpvOpCopyObject, &value, 1);
        return;
    }
    instruction->opcode = SpvOpCopyObject;
    instruction->operands[0] = value;
    instruction->count = 1;
    instruction->scopes = 0;
}

/* The old id is given the value's definition, which has another result. */
void replace_instruction(Optimizer *optimizer, Instruction *instruction, uint32_t value)
{
    Module *module = optimizer->module;
    instruction_remove(module, instruction);
    id_map_set(optimizer->context, &module->definitions, instruction->result,
               id_map_get(&module->definitions, current_id(optimizer, value)));
}

const Instruction *source_of(const Optimizer *optimizer, uint32_t id)
{
    return module_definition(optimizer->module, is_non_uniform(optimizer, id) ? 0 : id);
}

/* Pointers may alias unless something says otherwise. */
bool is_plain_variable(const Optimizer *optimizer, uint32_t variable)
{
    for (const Decoration *each = decorations_of(&optimizer->decorations, variable); each;
         each = each->next) {
        const uint32_t kind = decoration_kind(each->instruction);
        if (kind != SpvDecorationRelaxedPrecision && kind != SpvDecorationAliasedPointer &&
            kind != SpvDecorationNonWritable)
            return false;
    }
    return true;
}

bool is_plain_access(const Instruction *instruction, uint32_t index)
{
    return index == 0 && (instruction->opcode == SpvOpLoad || instruction->opcode == SpvOpStore) &&
           !(operand(instruction, instruction->opcode == SpvOpLoad ? 1 : 2) & SpvMemoryAccessVolatileMask);
}

bool has_effect(const Optimizer *optimizer, const Instruction *instruction)
{
    const uint32_t opcode = instruction->opcode;
    if ((opcode >= SpvOpVectorExtractDynamic && opcode <= SpvOpTranspose) ||
        (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount) || opcode == SpvOpPhi)
        return !instruction->type; /* most are these, and effect_of() takes longer */
    if (opcode == SpvOpLoad) {
        const uint32_t storage = operand(module_type_of(optimizer->module, operand(instruction, 0)), 0);
        return !is_plain_access(instruction, 0) ||
               (optimizer->has_volatile && storage != SpvStorageClassFunction);
    }
    if (opcode == SpvOpVariable || is_image_operation(opcode))
        return false;
    return !instruction->type || effect_of(optimizer->module, instruction) != EFFECT_NONE;
}
