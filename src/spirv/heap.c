#include "spirv/heap.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/read.h"

#include <string.h>

static bool holds_tlases(const Module *module, const Instruction *variable)
{
    const Instruction *type = module_pointee_of(module, variable->result);
    if (type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray)
        type = module_definition(module, operand(type, 0));
    return type->opcode == SpvOpTypeAccelerationStructureKHR;
}

/* Before SPIR-V 1.3 a storage buffer has the class Uniform, so those are listed too. */
static bool list_bindings(const Module *module, WordList *list)
{
    const DecorationIndex decorations = index_decorations(module);
    bool has_tlas = false;
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        const Instruction *set = find_decoration(&decorations, each->result, SpvDecorationDescriptorSet);
        const Instruction *binding = find_decoration(&decorations, each->result, SpvDecorationBinding);
        const bool is_tlas = holds_tlases(module, each);
        if (set && binding && (is_tlas || operand(each, 0) != SpvStorageClassUniformConstant)) {
            word_list_append(module->context, list, OPERANDS(operand(set, 2), operand(binding, 2), is_tlas));
            has_tlas |= is_tlas;
        }
    }
    return has_tlas;
}

SpirvStatus spirv_list_buffer_bindings(SpirvWords code, const VkAllocationCallbacks *allocator,
                                       SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    const Module *module = module_read(&context, code);
    WordList list = {0};
    if (module && list_bindings(module, &list))
        result->words = context_allocate_result(&context, list.count * sizeof *list.words);
    if (result->words && list.words) {
        result->count = list.count;
        memcpy(result->words, list.words, list.count * sizeof *list.words);
    }
    context_release(&context);
    return context_ok(&context) && !result->words ? SPIRV_UNCHANGED : context.status;
}
