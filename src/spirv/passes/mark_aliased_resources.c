/* Shaders may declare one binding in different ways. Within one module, a compiler would take those for
 * different memory. */
#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"
#include "spirv/passes/passes.h"

#include <stdlib.h>

typedef struct Resource {
    uint32_t set, binding, variable, is_writable;
} Resource;

static int compare_bindings(const void *left, const void *right)
{
    const Resource *a = left, *b = right;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    return (a->binding > b->binding) - (a->binding < b->binding);
}

static int compare_resources(const void *left, const void *right)
{
    const Resource *a = left, *b = right;
    int order = compare_bindings(a, b);
    return order ? order : (a->variable > b->variable) - (a->variable < b->variable);
}

/* False for what no shader could write. */
static bool describe_resource(const Module *module, const DecorationIndex *decorations,
                              const Instruction *variable, Resource *resource)
{
    const Instruction *type = module_pointee_of(module, variable->result);
    if (type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray)
        type = module_definition(module, operand(type, 0));
    const Instruction *set = find_decoration(decorations, variable->result, SpvDecorationDescriptorSet);
    const Instruction *binding = find_decoration(decorations, variable->result, SpvDecorationBinding);
    bool is_storage = operand(variable, 0) == SpvStorageClassStorageBuffer ||
                      (type->opcode == SpvOpTypeImage && operand(type, 5) == 2);
    if (!set || !binding || !is_storage)
        return false;

    uint32_t read_only_members = 0;
    for (const Decoration *each = decorations_of(decorations, type->result); each; each = each->next)
        read_only_members += decoration_kind(each->instruction) == SpvDecorationNonWritable;
    *resource = (Resource){operand(set, 2), operand(binding, 2), variable->result,
                           read_only_members < type->count &&
                               !find_decoration(decorations, variable->result, SpvDecorationNonWritable)};
    return true;
}

static void mark_aliased(Module *module, const DecorationIndex *decorations, uint32_t variable)
{
    Instruction *opposite = find_decoration(decorations, variable, SpvDecorationRestrict);
    if (opposite)
        instruction_remove(module, opposite);
    if (!find_decoration(decorations, variable, SpvDecorationAliased))
        build_decoration(module, SpvOpDecorate, OPERANDS(variable, SpvDecorationAliased));
}

void mark_aliased_resources(Module *module)
{
    const DecorationIndex decorations = index_decorations(module);
    size_t count = 0;
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        count += each->opcode == SpvOpVariable;
    Resource *resources = context_allocate(module->context, count * sizeof *resources);
    if (!resources)
        return;
    count = 0;
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        count +=
            each->opcode == SpvOpVariable && describe_resource(module, &decorations, each, &resources[count]);
    qsort(resources, count, sizeof *resources, compare_resources);

    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_written = false;
        while (end < count && !compare_bindings(&resources[first], &resources[end]))
            is_written |= resources[end++].is_writable;
        for (size_t i = first; i < end && is_written && end - first > 1; i++)
            mark_aliased(module, &decorations, resources[i].variable);
    }
}
