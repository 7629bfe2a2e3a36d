/* A linked module is of SPIR-V 1.4 at least, but a stage of SPV_NV_ray_tracing may be older. Its storage
 * buffers may then be BufferBlocks of the storage class Uniform, which 1.4 has removed. */
#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"
#include "spirv/ir/flow.h"
#include "spirv/passes/passes.h"

static bool is_uniform_pointer(const Module *module, const Instruction *value)
{
    const Instruction *type = module_definition(module, value->type);
    return type->opcode == SpvOpTypePointer && operand(type, 0) == SpvStorageClassUniform;
}

static void move_variable(Module *module, const DecorationIndex *decorations, Instruction *variable)
{
    const Instruction *pointee = module_pointee_of(module, variable->result);
    const bool is_array = pointee->opcode == SpvOpTypeArray || pointee->opcode == SpvOpTypeRuntimeArray;
    if (!find_decoration(decorations, is_array ? operand(pointee, 0) : pointee->result,
                         SpvDecorationBufferBlock))
        return;
    variable->operands[0] = SpvStorageClassStorageBuffer;
    variable->type = build_value(cursor_before(module, variable), SpvOpTypePointer, 0,
                                 OPERANDS(SpvStorageClassStorageBuffer, pointee->result));
}

/* A pointer is defined before those that are derived from it. */
static void move_derived_pointers(Module *module)
{
    IdMap moved_types = {0};
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        if (!derives_pointer(each) || !is_uniform_pointer(module, each) ||
            operand(module_type_of(module, operand(each, 0)), 0) != SpvStorageClassStorageBuffer)
            continue;
        if (!id_map_word(&moved_types, each->type))
            id_map_set_word(module->context, &moved_types, each->type,
                            declare_pointer(module, SpvStorageClassStorageBuffer,
                                            module_pointee_of(module, each->result)->result));
        each->type = id_map_word(&moved_types, each->type);
    }
}

void fit_version_1_4(Module *module)
{
    if (module->version >= VERSION_1_4)
        return;
    const DecorationIndex decorations = index_decorations(module);
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (each->opcode == SpvOpVariable && is_uniform_pointer(module, each))
            move_variable(module, &decorations, each);
    move_derived_pointers(module);
    for (Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (each->opcode == SpvOpDecorate && operand(each, 1) == SpvDecorationBufferBlock)
            each->operands[1] = SpvDecorationBlock;
}
