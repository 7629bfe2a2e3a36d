#include "spirv/passes/lower_ray_stage/mappings.h"

enum {
    /* A combined index has the image's in its low bits, and the sampler's above them. */
    COMBINED_IMAGE_BITS = 20
};

static uint32_t heap_array_of(const Mapped *mapped)
{
    if (mapped->element->opcode == SpvOpTypeStruct)
        return SPIRV_HEAP_BUFFERS;
    return mapped->resource == SPIRV_RESOURCE_SAMPLER ? SPIRV_HEAP_SAMPLERS : SPIRV_HEAP_IMAGES;
}

static void declare_non_uniform_indexing(Module *module, const Mapped *mapped)
{
    const bool is_texel_buffer =
        mapped->element->opcode == SpvOpTypeImage && operand(mapped->element, 1) == SpvDimBuffer;
    uint32_t capability = is_texel_buffer ? SpvCapabilityUniformTexelBufferArrayNonUniformIndexing
                                          : SpvCapabilitySampledImageArrayNonUniformIndexing;
    if (mapped->resource & (SPIRV_RESOURCE_READ_ONLY_IMAGE | SPIRV_RESOURCE_READ_WRITE_IMAGE))
        capability = is_texel_buffer ? SpvCapabilityStorageTexelBufferArrayNonUniformIndexing
                                     : SpvCapabilityStorageImageArrayNonUniformIndexing;
    else if (mapped->resource == SPIRV_RESOURCE_UNIFORM_BUFFER)
        capability = SpvCapabilityUniformBufferArrayNonUniformIndexing;
    else if (mapped->element->opcode == SpvOpTypeStruct)
        capability = SpvCapabilityStorageBufferArrayNonUniformIndexing;
    declare_capability(module, capability);
    declare_capability(module, SpvCapabilityShaderNonUniform);
}

/* The type of a variable that is an array of `element`, or with `is_single` just one. */
static uint32_t build_variable_type(Cursor at, uint32_t storage, uint32_t element, bool is_single)
{
    uint32_t type = is_single ? element : build_value(at, SpvOpTypeRuntimeArray, 0, &element, 1);
    return build_value(at, SpvOpTypePointer, 0, OPERANDS(storage, type));
}

/* The two halves of a combined image sampler lie at unrelated offsets, so each needs an index of its own. */
static void split_off_sampler(const MappingPass *pass, Mapped *mapped)
{
    Module *module = pass->stage->module;
    const uint32_t storage = SpvStorageClassUniformConstant, sampler = declare_sampler_type(module);
    const Cursor at = cursor_in_section(module, SECTION_GLOBALS);
    mapped->sampler_pointer = declare_pointer(module, storage, sampler);
    uint32_t type = build_variable_type(at, storage, sampler, mapped->mapping->embedded_sampler);
    mapped->sampler_variable = build_value(at, SpvOpVariable, type, &storage, 1);
    build_decoration(module, SpvOpDecorate,
                     OPERANDS(mapped->sampler_variable, SpvDecorationDescriptorSet, 0));
    build_decoration(module, SpvOpDecorate,
                     OPERANDS(mapped->sampler_variable, SpvDecorationBinding, mapped->sampler_binding));
}

static void set_decoration(const StagePass *stage, uint32_t variable, uint32_t kind, uint32_t value)
{
    instruction_rewrite(stage->module, find_decoration(&stage->decorations, variable, kind), SpvOpDecorate,
                        OPERANDS(variable, kind, value));
}

void declare_heap_array(MappingPass *pass, Mapped *mapped, Instruction *variable)
{
    Module *module = pass->stage->module;
    const SpirvMapping *mapping = mapped->mapping;
    const bool is_combined = mapped->resource == SPIRV_RESOURCE_COMBINED_IMAGE;
    const bool is_embedded = mapped->resource == SPIRV_RESOURCE_SAMPLER && mapping->embedded_sampler;
    const bool stays_combined = is_combined && mapping->converts_ycbcr; /* as a conversion requires */
    set_decoration(pass->stage, variable->result, SpvDecorationDescriptorSet, 0);
    set_decoration(pass->stage, variable->result, SpvDecorationBinding,
                   is_embedded || stays_combined ? mapped->sampler_binding : heap_array_of(mapped));
    if (is_embedded)
        return;

    uint32_t element = mapped->element->result;
    if (is_combined && !stays_combined) {
        split_off_sampler(pass, mapped);
        element = operand(mapped->element, 0);
    }
    const Cursor at = cursor_before(module, variable);
    mapped->element_pointer = build_variable_type(at, operand(variable, 0), element, true);
    variable->type = build_variable_type(at, operand(variable, 0), element, false);
    declare_extension(module, "SPV_EXT_descriptor_indexing");
    declare_capability(module, SpvCapabilityRuntimeDescriptorArray);
    if (mapping->resource.place.memory == SPIRV_IN_SHADER_RECORD) {
        pass->reads_record_indices = true;
        declare_non_uniform_indexing(module, mapped);
    }
}

static Uint build_multiply_add(Cursor at, Uint sum, Uint factor, uint32_t stride)
{
    return stride ? build_uint_operation(at, SpvOpIAdd, sum,
                                         build_uint_operation(at, SpvOpIMul, factor, (Uint){.value = stride}))
                  : sum;
}

/* The index that the mapping finds in memory. */
static Uint build_found_index(const MappingPass *pass, Cursor at, const Mapped *mapped, Uint element,
                              bool of_sampler)
{
    Module *module = at.module;
    const SpirvMapping *mapping = mapped->mapping;
    const bool is_packed = mapping->has_combined_index && mapped->resource == SPIRV_RESOURCE_COMBINED_IMAGE;
    const SpirvPlace place = (of_sampler && !is_packed ? mapping->sampler : mapping->resource).place;
    if (place.memory == SPIRV_NOWHERE)
        return (Uint){0};
    uint32_t address = build_place_address(pass->stage, at, place);
    if (mapping->kind == SPIRV_MAPS_INDEX_ARRAY)
        address = build_address_plus(
            at, address, uint_id(module, build_multiply_add(at, (Uint){0}, element, sizeof(uint32_t))), 0);
    uint32_t index = build_load_at(at, TYPE_UINT, address);
    if (!is_packed)
        return (Uint){.id = index};
    uint32_t second =
        declare_uint(module, of_sampler ? COMBINED_IMAGE_BITS : (1u << COMBINED_IMAGE_BITS) - 1);
    return (Uint){.id = build_value(at, of_sampler ? SpvOpShiftRightLogical : SpvOpBitwiseAnd,
                                    declare_type(module, TYPE_UINT), OPERANDS(index, second))};
}

/* The index of an element's descriptor in the array over its heap. */
static uint32_t build_heap_index(const MappingPass *pass, Cursor at, const Mapped *mapped, Uint element,
                                 bool of_sampler)
{
    Module *module = at.module;
    const SpirvHeapOffset *source = of_sampler ? &mapped->mapping->sampler : &mapped->mapping->resource;
    Uint offset = build_multiply_add(at, (Uint){.value = source->offset}, element, source->array_stride);
    offset = build_multiply_add(at, offset, build_found_index(pass, at, mapped, element, of_sampler),
                                source->index_stride);
    uint32_t stride = pass->heaps->strides[of_sampler ? SPIRV_HEAP_SAMPLERS : heap_array_of(mapped)];
    return build_value(at, SpvOpUDiv, declare_type(module, TYPE_UINT),
                       OPERANDS(uint_id(module, offset), declare_uint(module, stride)));
}

static void note_sampler(MappingPass *pass, Cursor at, const Mapped *mapped, Uint element, uint32_t image)
{
    uint32_t sampler = mapped->sampler_variable;
    if (sampler && !mapped->mapping->embedded_sampler)
        sampler = build_value(at, SpvOpAccessChain, mapped->sampler_pointer,
                              OPERANDS(sampler, build_heap_index(pass, at, mapped, element, true)));
    id_map_set_word(at.module->context, &pass->samplers, image, sampler);
}

static void index_variable(MappingPass *pass, Instruction *use, uint32_t position, const Mapped *mapped)
{
    Module *module = pass->stage->module;
    const Cursor at = cursor_for_operand(module, use);
    Uint element = {.value = mapped->first_element};
    if (!mapped->is_array) {
        uint32_t index = build_heap_index(pass, at, mapped, element, false);
        use->operands[position] =
            build_value(at, SpvOpAccessChain, mapped->element_pointer, OPERANDS(mapped->variable, index));
        note_sampler(pass, at, mapped, element, use->operands[position]);
    } else if ((use->opcode == SpvOpAccessChain || use->opcode == SpvOpInBoundsAccessChain) && !position &&
               use->count > 1) {
        element = build_uint_operation(at, SpvOpIAdd, element, build_uint_from(at, use->operands[1]));
        use->operands[1] = build_heap_index(pass, at, mapped, element, false);
        use->type = use->count == 2 ? mapped->element_pointer : use->type;
        note_sampler(pass, at, mapped, element, use->result);
    } else {
        context_refuse(module->context, "opcode %u cannot use a whole array of mapped descriptors",
                       use->opcode);
    }
}

static bool leads_to_descriptor(const Instruction *type)
{
    const uint32_t storage = operand(type, 0);
    return (type->opcode >= SpvOpTypeImage && type->opcode <= SpvOpTypeSampledImage) ||
           (type->opcode == SpvOpTypePointer &&
            (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
             storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassImage));
}

/* Each invocation may have another record. Compilers see for themselves which of these are uniform. */
static void mark_all_non_uniform(StagePass *stage)
{
    Module *module = stage->module;
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        if (leads_to_descriptor(module_definition(module, each->type)) &&
            !find_decoration(&stage->decorations, each->result, SpvDecorationNonUniform))
            build_decoration(module, SpvOpDecorate, OPERANDS(each->result, SpvDecorationNonUniform));
}

void index_heap_arrays(MappingPass *pass)
{
    Module *module = pass->stage->module;
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        for (uint32_t i = 0; i < each->count; i++) {
            const Mapped *mapped =
                each->kinds[i] == OPERAND_ID ? id_map_get(&pass->descriptors, each->operands[i]) : NULL;
            if (mapped && mapped->element_pointer)
                index_variable(pass, each, i, mapped);
        }
    }
    recombine_samplers(pass);
    if (pass->reads_record_indices)
        mark_all_non_uniform(pass->stage);
}
