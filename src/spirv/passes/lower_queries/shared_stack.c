#include "spirv/passes/lower_queries/shared_stack.h"

#include "shared/shared_stack.h"

static bool is_built_in(const Instruction *decoration, SpvBuiltIn built_in)
{
    const uint32_t at = decoration->opcode == SpvOpMemberDecorate ? 2 : 1;
    return operand(decoration, at) == SpvDecorationBuiltIn && operand(decoration, at + 1) == built_in;
}

/* Of the three sizes from operand `first` on. 0 if one is a specialization constant, or if it is above
 * `most`.
 */
static uint32_t product_of_sizes(const Module *module, const Instruction *instruction, uint32_t first,
                                 uint32_t most)
{
    uint64_t product = 1;
    for (uint32_t i = first; i < first + 3; i++) {
        uint32_t size = operand(instruction, i);
        if (instruction->opcode != SpvOpExecutionMode && !module_constant(module, size, &size))
            return 0;
        product *= size;
        if (product > most)
            return 0;
    }
    return (uint32_t)product;
}

/* The built-in overrides the execution mode. */
static uint32_t count_invocations(const Module *module, uint32_t most)
{
    for (const Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (is_built_in(each, SpvBuiltInWorkgroupSize))
            return product_of_sizes(module, module_definition(module, operand(each, 0)), 0, most);
    for (const Instruction *each = module->sections[SECTION_MODES].first; each; each = each->next)
        if (operand(each, 1) == SpvExecutionModeLocalSize || operand(each, 1) == SpvExecutionModeLocalSizeId)
            return product_of_sizes(module, each, 2, most);
    return 0;
}

static bool has_shared_memory(const Module *module)
{
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (is_variable(each->opcode) && operand(each, 0) == SpvStorageClassWorkgroup)
            return true;
    return false;
}

SharedStack plan_shared_stack(const Module *module, uint32_t max_bytes)
{
    const Instruction *entry = module->sections[SECTION_ENTRY_POINTS].first;
    if (!max_bytes || !entry || entry->next || operand(entry, 0) != SpvExecutionModelGLCompute ||
        has_shared_memory(module))
        return (SharedStack){0};

    /* An entry point may have a built-in only once, so the traversal must be able to load the module's. */
    uint32_t local_index = 0;
    for (const Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next) {
        if (!is_built_in(each, SpvBuiltInLocalInvocationIndex))
            continue;
        const Instruction *type = module_pointee_of(module, operand(each, 0));
        if (local_index || type->opcode != SpvOpTypeInt || operand(type, 1))
            return (SharedStack){0};
        local_index = operand(each, 0);
    }
    return (SharedStack){count_invocations(module, max_bytes / COPPICE_SHARED_STACK_BYTES), local_index};
}
