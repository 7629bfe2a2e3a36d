#include "spirv/passes/lower_queries/shared_stack.h"

#include "shared/shared_stack.h"

static bool is_built_in(const Instruction *decoration, SpvBuiltIn built_in)
{
    const uint32_t at = decoration->opcode == SpvOpMemberDecorate ? 2 : 1;
    return operand(decoration, at) == SpvDecorationBuiltIn && operand(decoration, at + 1) == built_in;
}

/* The greater of `least` and the product of the three sizes from operand `first` on. UINT32_MAX if one is a
 * specialization constant. */
static uint32_t at_least_product(const Module *module, uint32_t least, const Instruction *instruction,
                                 uint32_t first)
{
    uint32_t product = 1;
    for (uint32_t i = first; i < first + 3; i++) {
        uint32_t size = operand(instruction, i);
        if ((instruction->opcode != SpvOpExecutionMode && !module_constant(module, size, &size)) ||
            __builtin_mul_overflow(product, size, &product))
            return UINT32_MAX;
    }
    return product > least ? product : least;
}

/* A module may give several sizes, and it is for the driver to say which counts. */
static uint32_t max_invocations(const Module *module)
{
    uint32_t most = 0;
    for (const Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (is_built_in(each, SpvBuiltInWorkgroupSize))
            most = at_least_product(module, most, module_definition(module, operand(each, 0)), 0);
    for (const Instruction *each = module->sections[SECTION_MODES].first; each; each = each->next)
        if (operand(each, 1) == SpvExecutionModeLocalSize || operand(each, 1) == SpvExecutionModeLocalSizeId)
            most = at_least_product(module, most, each, 2);
    return most;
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
    const uint32_t invocations = max_invocations(module);
    return (SharedStack){invocations <= max_bytes / COPPICE_SHARED_STACK_BYTES ? invocations : 0,
                         local_index};
}
