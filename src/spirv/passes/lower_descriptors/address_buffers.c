#include "spirv/passes/lower_descriptors/address_buffers.h"

#include "shared/tlas_descriptor.h"

/* Compilers disagree on which id carries NonUniform, and calls lose it. So in a module that may index
 * non-uniformly at all, every computed index is taken to do so. dxil-spirv says so by decorations alone. */
AddressBuffers address_buffers_open(Module *module)
{
    bool non_uniform = module_has_capability(module, SpvCapabilityShaderNonUniform);
    for (const Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        non_uniform |= each->opcode == SpvOpDecorate && operand(each, 1) == SpvDecorationNonUniform;
    return (AddressBuffers){module, .may_be_non_uniform = non_uniform};
}

static void declare_block(AddressBuffers *buffers)
{
    if (buffers->block_type)
        return;
    Module *module = buffers->module;
    const Cursor at = cursor_in_section(module, SECTION_BASICS);
    uint32_t address = declare_type(module, TYPE_UVEC2);
    uint32_t block = build_value(at, SpvOpTypeStruct, 0, &address, 1);
    build_decoration(module, SpvOpDecorate, OPERANDS(block, SpvDecorationBlock));
    build_decoration(module, SpvOpMemberDecorate,
                     OPERANDS(block, 0, SpvDecorationOffset, TLAS_DESCRIPTOR_ADDRESS_OFFSET));
    build_decoration(module, SpvOpMemberDecorate, OPERANDS(block, 0, SpvDecorationNonWritable));
    if (module->version < VERSION_1_3)
        declare_extension(module, "SPV_KHR_storage_buffer_storage_class");
    buffers->block_type = block;
    buffers->address_pointer =
        build_value(at, SpvOpTypePointer, 0, OPERANDS(SpvStorageClassStorageBuffer, address));
}

void address_buffers_declare(AddressBuffers *buffers, Instruction *variable)
{
    Module *module = buffers->module;
    const Cursor at = cursor_before(module, variable);
    declare_block(buffers);
    uint32_t type = buffers->block_type;
    const Instruction *array = module_pointee_of(module, variable->result);
    if (array->opcode == SpvOpTypeArray)
        type = build_value(at, SpvOpTypeArray, 0, OPERANDS(type, operand(array, 1)));
    else if (array->opcode == SpvOpTypeRuntimeArray)
        type = build_value(at, SpvOpTypeRuntimeArray, 0, OPERANDS(type));
    variable->type = build_value(at, SpvOpTypePointer, 0, OPERANDS(SpvStorageClassStorageBuffer, type));
    instruction_rewrite(module, variable, SpvOpVariable, OPERANDS(SpvStorageClassStorageBuffer));
    /* Heap mappings tell read-only buffers by this. */
    build_decoration(module, SpvOpDecorate, OPERANDS(variable->result, SpvDecorationNonWritable));
}

static void declare_dynamic_access(const AddressBuffers *buffers, uint32_t pointer, uint32_t value)
{
    Module *module = buffers->module;
    declare_capability(module, SpvCapabilityStorageBufferArrayDynamicIndexing);
    if (!buffers->may_be_non_uniform)
        return;
    if (module->version < VERSION_1_5)
        declare_extension(module, "SPV_EXT_descriptor_indexing");
    declare_capability(module, SpvCapabilityStorageBufferArrayNonUniformIndexing);
    build_decoration(module, SpvOpDecorate, OPERANDS(pointer, SpvDecorationNonUniform));
    build_decoration(module, SpvOpDecorate, OPERANDS(value, SpvDecorationNonUniform));
}

uint32_t address_buffers_read(AddressBuffers *buffers, Cursor at, uint32_t variable, const Uint *index)
{
    Module *module = buffers->module;
    declare_block(buffers);
    uint32_t member = declare_uint(module, 0);
    const uint32_t chain[] = {variable, index ? uint_id(module, *index) : member, member};
    uint32_t pointer = build_value(at, SpvOpAccessChain, buffers->address_pointer, chain, index ? 3 : 2);
    uint32_t address = build_value(at, SpvOpLoad, declare_type(module, TYPE_UVEC2), &pointer, 1);
    if (index && index->id)
        declare_dynamic_access(buffers, pointer, address);
    return address;
}

uint32_t address_buffers_read_in_heap(AddressBuffers *buffers, Cursor at, uint32_t descriptor)
{
    Module *module = buffers->module;
    declare_block(buffers);
    uint32_t type = declare_pointer(module, SpvStorageClassStorageBuffer, buffers->block_type);
    return address_buffers_read(buffers, at, build_value(at, OP_BUFFER_POINTER, type, &descriptor, 1), NULL);
}

uint32_t address_buffers_number(AddressBuffers *buffers, uint32_t variable)
{
    word_list_include(buffers->module->context, &buffers->passed_arrays, variable);
    return declare_uint(buffers->module, variable);
}

uint32_t address_buffers_read_by_number(AddressBuffers *buffers, Cursor at, uint32_t number, Uint index)
{
    Module *module = buffers->module;
    if (!buffers->fetch_function)
        buffers->fetch_function = module_new_id(module);
    const uint32_t call[] = {buffers->fetch_function, number, uint_id(module, index)};
    return build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_UVEC2), call, LENGTH_OF(call));
}

/* uvec2 fetch(uint number, uint index) is a switch. Inlining leaves only the case that the caller named. */
static void build_fetch_function(AddressBuffers *buffers)
{
    Module *module = buffers->module;
    const Cursor at = cursor_after_functions(module);
    uint32_t address_type = declare_type(module, TYPE_UVEC2);
    uint32_t uint_type = declare_type(module, TYPE_UINT);
    uint32_t type = declare_unique(module, SpvOpTypeFunction, OPERANDS(address_type, uint_type, uint_type));
    build_instruction(at, SpvOpFunction, address_type, buffers->fetch_function,
                      OPERANDS(SpvFunctionControlMaskNone, type));
    uint32_t number = build_value(at, SpvOpFunctionParameter, uint_type, NULL, 0);
    const Uint index = {.id = build_value(at, SpvOpFunctionParameter, uint_type, NULL, 0)};
    build_value(at, SpvOpLabel, 0, NULL, 0);

    uint32_t merge = module_new_id(module);
    WordList cases = {0};
    word_list_append(module->context, &cases, OPERANDS(number, merge));
    for (size_t i = 0; i < buffers->passed_arrays.count; i++) {
        uint32_t label = module_new_id(module);
        word_list_append(module->context, &cases, OPERANDS(buffers->passed_arrays.words[i], label));
    }
    build_statement(at, SpvOpSelectionMerge, OPERANDS(merge, SpvSelectionControlMaskNone));
    build_statement(at, SpvOpSwitch, cases.words, cases.count);
    for (size_t i = 2; i < cases.count; i += 2) {
        build_instruction(at, SpvOpLabel, 0, cases.words[i + 1], NULL, 0);
        uint32_t address = address_buffers_read(buffers, at, cases.words[i], &index);
        build_statement(at, SpvOpReturnValue, &address, 1);
    }
    build_instruction(at, SpvOpLabel, 0, merge, NULL, 0);
    uint32_t null =
        build_value(cursor_in_section(module, SECTION_BASICS), SpvOpConstantNull, address_type, NULL, 0);
    build_statement(at, SpvOpReturnValue, &null, 1);
    build_statement(at, SpvOpFunctionEnd, NULL, 0);
}

void address_buffers_finish(AddressBuffers *buffers)
{
    if (buffers->fetch_function)
        build_fetch_function(buffers);
    declare_in_interfaces(buffers->module, &buffers->passed_arrays);
}
