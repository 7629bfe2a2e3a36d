#include "spirv/passes/lower_ray_stage/mappings.h"

static bool is_read_only(const StagePass *stage, uint32_t variable, const Instruction *type)
{
    uint32_t members = 0;
    for (const Decoration *each = decorations_of(&stage->decorations, type->result); each; each = each->next)
        members += decoration_kind(each->instruction) == SpvDecorationNonWritable;
    return (members && members >= type->count) ||
           find_decoration(&stage->decorations, variable, SpvDecorationNonWritable);
}

static uint32_t resource_of(const StagePass *stage, const Instruction *variable, const Instruction *type)
{
    const bool read_only = is_read_only(stage, variable->result, type);
    switch (type->opcode) {
    case SpvOpTypeSampler:
        return SPIRV_RESOURCE_SAMPLER;
    case SpvOpTypeSampledImage:
        return SPIRV_RESOURCE_COMBINED_IMAGE;
    case SpvOpTypeImage:
        if (operand(type, 5) == 1)
            return SPIRV_RESOURCE_SAMPLED_IMAGE;
        return read_only ? SPIRV_RESOURCE_READ_ONLY_IMAGE : SPIRV_RESOURCE_READ_WRITE_IMAGE;
    case SpvOpTypeStruct:
        if (operand(variable, 0) == SpvStorageClassUniform)
            return SPIRV_RESOURCE_UNIFORM_BUFFER;
        return read_only ? SPIRV_RESOURCE_READ_ONLY_BUFFER : SPIRV_RESOURCE_READ_WRITE_BUFFER;
    default:
        return 0;
    }
}

static const SpirvMapping *find_mapping(const StageHeaps *heaps, uint32_t set, uint32_t binding,
                                        uint32_t resource)
{
    for (uint32_t i = 0; i < heaps->mapping_count; i++) {
        const SpirvMapping *each = &heaps->mappings[i];
        if (each->set == set && binding >= each->first_binding &&
            binding - each->first_binding < each->binding_count && each->resource_mask & resource)
            return each;
    }
    return NULL;
}

static void map_variable(MappingPass *pass, const StageHeaps *heaps, Instruction *variable)
{
    Module *module = pass->stage->module;
    const Instruction *set =
        find_decoration(&pass->stage->decorations, variable->result, SpvDecorationDescriptorSet);
    const Instruction *binding =
        find_decoration(&pass->stage->decorations, variable->result, SpvDecorationBinding);
    Mapped *mapped = set && binding ? context_allocate(module->context, sizeof *mapped) : NULL;
    if (!mapped)
        return;
    const Instruction *type = module_pointee_of(module, variable->result);
    mapped->variable = variable->result;
    mapped->is_array = type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeRuntimeArray;
    mapped->element = mapped->is_array ? module_definition(module, operand(type, 0)) : type;
    mapped->resource = id_map_word(&heaps->tlas_variables, variable->result)
                           ? SPIRV_RESOURCE_TLAS
                           : resource_of(pass->stage, variable, mapped->element);
    mapped->mapping = find_mapping(heaps, operand(set, 2), operand(binding, 2), mapped->resource);
    if (!mapped->mapping || variable->opcode != SpvOpVariable) {
        context_refuse(module->context,
                       "binding %u of set %u has no mapping, or a type that cannot be mapped",
                       operand(binding, 2), operand(set, 2));
        return;
    }
    mapped->sampler_binding =
        mapped->mapping->embedded_sampler
            ? SPIRV_FIRST_EMBEDDED_SAMPLER + (uint32_t)(mapped->mapping - heaps->mappings)
            : SPIRV_HEAP_SAMPLERS;
    mapped->first_element = operand(binding, 2) - mapped->mapping->first_binding;
    if (mapped->mapping->kind == SPIRV_MAPS_DESCRIPTORS || mapped->mapping->kind == SPIRV_MAPS_INDEX_ARRAY) {
        id_map_set(module->context, &pass->descriptors, variable->result, mapped);
        declare_heap_array(pass, mapped, variable);
    } else if (mapped->element->opcode == SpvOpTypeStruct && !mapped->is_array) {
        id_map_set(module->context, &pass->buffers, variable->result, mapped);
    } else {
        context_refuse(module->context,
                       "binding %u of set %u is mapped to memory, but is no single buffer or TLAS",
                       operand(binding, 2), operand(set, 2));
    }
}

void apply_mappings(StagePass *stage, const StageHeaps *heaps)
{
    Module *module = stage->module;
    MappingPass pass = {stage, .heaps = heaps->heaps};
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (is_variable(each->opcode))
            map_variable(&pass, heaps, each);
    address_mapped_buffers(&pass);
    index_heap_arrays(&pass);
}
