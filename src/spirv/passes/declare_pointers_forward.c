/* spirv-val allows no OpBitcast to a type with scalars that the module can only store. It looks through a
 * pointer for those, unless the pointer is declared forward. Packing has dropped such declarations, and
 * blocks that became buffer references never had one. */
#include "spirv/ir/build.h"
#include "spirv/passes/passes.h"

static bool has_storage_only_types(const Module *module)
{
    for (const Instruction *each = module->sections[SECTION_BASICS].first; each; each = each->next)
        if (is_storage_only(module, each))
            return true;
    return false;
}

static bool is_buffer_reference(const Module *module, const Instruction *type)
{
    return type->opcode == SpvOpTypePointer && operand(type, 0) == SpvStorageClassPhysicalStorageBuffer &&
           module_definition(module, operand(type, 1))->opcode == SpvOpTypeStruct;
}

void declare_pointers_forward(Module *module)
{
    if (!has_storage_only_types(module))
        return;
    IdMap is_declared = {0};
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        if (each->opcode == SpvOpTypeForwardPointer)
            id_map_set_word(module->context, &is_declared, operand(each, 0), true);
        else if (is_buffer_reference(module, each) && !id_map_word(&is_declared, each->result))
            build_statement(cursor_before(module, each), SpvOpTypeForwardPointer,
                            OPERANDS(each->result, operand(each, 0)));
    }
}
