/* Turns structure descriptors into storage buffers that hold an address. A pointer to one is followed
 * back to its variable and read only where it is used, so no descriptor is touched early. */
#include "spirv/lowering.h"

/* A variable, or else a pointer whose variable only the caller knows; and an index, if any. */
typedef struct Origin {
    uint32_t root;
    bool is_variable;
    uint32_t index;
} Origin;

static uint32_t storage_pointer(Writer *writer, uint32_t pointee)
{
    return writer_define(writer, SECTION_GLOBALS, SpvOpTypePointer, 0,
                         OPERANDS(SpvStorageClassStorageBuffer, pointee));
}

static void declare_cell(Lowering *lowering)
{
    Writer *writer = &lowering->writer;
    uint32_t address = writer_basic_type(writer, TYPE_UVEC2);
    uint32_t cell = writer_define(writer, SECTION_GLOBALS, SpvOpTypeStruct, 0, &address, 1);
    writer_emit(writer, SECTION_DECORATIONS, SpvOpDecorate, OPERANDS(cell, SpvDecorationBlock));
    writer_emit(writer, SECTION_DECORATIONS, SpvOpMemberDecorate, OPERANDS(cell, 0, SpvDecorationOffset, 0));
    writer_emit(writer, SECTION_DECORATIONS, SpvOpMemberDecorate,
                OPERANDS(cell, 0, SpvDecorationNonWritable));
    if (lowering->module.version < VERSION_1_3)
        writer_extension(writer, "SPV_KHR_storage_buffer_storage_class");
    lowering->cell_type = cell;
    lowering->address_pointer = storage_pointer(writer, address);
}

static Instruction pointee_of_type(const Lowering *lowering, uint32_t type)
{
    return module_definition(&lowering->module, word_of(module_definition(&lowering->module, type), 3));
}

void lower_descriptor_variable(Lowering *lowering, Instruction variable)
{
    Writer *writer = &lowering->writer;
    if (!lowering->cell_type)
        declare_cell(lowering);

    uint32_t type = lowering->cell_type;
    Instruction array = pointee_of_type(lowering, variable.words[1]);
    if (array.opcode == SpvOpTypeArray)
        type = writer_define(writer, SECTION_GLOBALS, array.opcode, 0, OPERANDS(type, array.words[3]));
    else if (array.opcode == SpvOpTypeRuntimeArray)
        type = writer_define(writer, SECTION_GLOBALS, array.opcode, 0, OPERANDS(type));
    uint32_t pointer = storage_pointer(writer, type);
    writer_emit(writer, SECTION_GLOBALS, SpvOpVariable,
                OPERANDS(pointer, variable.words[2], SpvStorageClassStorageBuffer));
}

static Origin origin_of(Lowering *lowering, uint32_t pointer)
{
    Origin origin = {.root = pointer};
    uint32_t indices = 0;
    Instruction definition = module_definition(&lowering->module, pointer);
    for (uint32_t steps = 1; derives_pointer(definition) && pointer_steps_allowed(lowering, steps, pointer);
         steps++) {
        indices += definition.count - 4;
        if (definition.count > 4)
            origin.index = definition.words[4];
        origin.root = definition.words[3];
        definition = module_definition(&lowering->module, origin.root);
    }
    origin.is_variable = definition.opcode == SpvOpVariable;

    Kind root = kind_of_value(lowering, origin.root);
    Kind end = kind_of_value(lowering, pointer);
    bool is_element = indices == 1 && root == KIND_DESCRIPTOR_ARRAY_POINTER && end == KIND_DESCRIPTOR_POINTER;
    if (!is_element && (indices != 0 || root != end))
        job_refuse(&lowering->job, "%%%u does not lead to a structure descriptor", pointer);
    return origin;
}

/* Compilers disagree on which id carries NonUniform, and calls lose it. So in a module that may index
 * non-uniformly at all, every computed index is taken to do so. dxil-spirv says so by decorations alone. */
static void declare_dynamic_access(Lowering *lowering, uint32_t pointer, uint32_t value)
{
    Writer *writer = &lowering->writer;
    writer_capability(writer, SpvCapabilityStorageBufferArrayDynamicIndexing);
    if (!lowering->non_uniform && !writer_has_capability(writer, SpvCapabilityShaderNonUniform))
        return;
    if (lowering->module.version < VERSION_1_5)
        writer_extension(writer, "SPV_EXT_descriptor_indexing");
    writer_capability(writer, SpvCapabilityStorageBufferArrayNonUniformIndexing);
    writer_emit(writer, SECTION_DECORATIONS, SpvOpDecorate, OPERANDS(pointer, SpvDecorationNonUniform));
    writer_emit(writer, SECTION_DECORATIONS, SpvOpDecorate, OPERANDS(value, SpvDecorationNonUniform));
}

/* `index` is NULL where the variable is no array. */
static uint32_t read_cell(Lowering *lowering, uint32_t variable, const Number *index)
{
    Writer *writer = &lowering->writer;
    uint32_t member = writer_constant(writer, 0);
    uint32_t chain[] = {variable, index ? number_id(lowering, *index) : member, member};
    uint32_t pointer =
        writer_compute(writer, SpvOpAccessChain, lowering->address_pointer, chain, index ? 3 : 2);
    uint32_t address = writer_compute(writer, SpvOpLoad, writer_basic_type(writer, TYPE_UVEC2), &pointer, 1);
    if (index && index->id)
        declare_dynamic_access(lowering, pointer, address);
    return address;
}

static uint32_t read_element(Lowering *lowering, Origin array, Number index)
{
    Writer *writer = &lowering->writer;
    if (array.is_variable)
        return read_cell(lowering, array.root, &index);
    if (!lowering->fetch_function)
        lowering->fetch_function = writer_new_id(writer);
    uint32_t call[] = {lowering->fetch_function, unwrap(lowering, array.root), number_id(lowering, index)};
    return writer_compute(writer, SpvOpFunctionCall, writer_basic_type(writer, TYPE_UVEC2), call, 3);
}

uint32_t descriptor_address(Lowering *lowering, uint32_t pointer)
{
    Origin origin = origin_of(lowering, pointer);
    if (origin.index)
        return read_element(lowering, origin, number_from(lowering, origin.index));
    return origin.is_variable ? read_cell(lowering, origin.root, NULL) : unwrap(lowering, origin.root);
}

uint32_t descriptor_array_number(Lowering *lowering, uint32_t pointer)
{
    Origin origin = origin_of(lowering, pointer);
    if (!origin.is_variable)
        return unwrap(lowering, origin.root);
    word_list_include(&lowering->job, &lowering->passed_arrays, origin.root);
    return writer_constant(&lowering->writer, origin.root);
}

void load_descriptors(Lowering *lowering, uint32_t result, uint32_t pointer)
{
    Writer *writer = &lowering->writer;
    Instruction type = pointee_of_type(lowering, module_type_of(&lowering->module, pointer));
    WordList *operands = &lowering->scratch;
    operands->count = 0;
    word_list_append(&lowering->job, operands, OPERANDS(word_of(type, 1), result));

    uint32_t length = 0;
    if (kind_of_value(lowering, pointer) == KIND_DESCRIPTOR_POINTER) {
        uint32_t address = descriptor_address(lowering, pointer);
        word_list_append(&lowering->job, operands, &address, 1);
    } else if (!module_constant(&lowering->module, word_of(type, 3), &length) ||
               length > MAX_LOADED_STRUCTURES) {
        job_refuse(&lowering->job, "%%%u is loaded whole, which needs a constant length of at most %d",
                   pointer, MAX_LOADED_STRUCTURES);
    }
    for (uint32_t i = 0; i < length && job_ok(&lowering->job); i++) {
        uint32_t address = read_element(lowering, origin_of(lowering, pointer), (Number){.value = i});
        uint32_t element = writer_compute(writer, SpvOpCompositeConstruct, word_of(type, 2), &address, 1);
        word_list_append(&lowering->job, operands, &element, 1);
    }
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpCompositeConstruct, operands->words, operands->count);
}

/* uvec2 fetch(uint variable, uint index): a switch, because a pointer to an array of buffers cannot be a
 * parameter. Inlining leaves only the case that the caller named. */
void write_fetch_function(Lowering *lowering)
{
    Writer *writer = &lowering->writer;
    const WordList *arrays = &lowering->passed_arrays;
    uint32_t address_type = writer_basic_type(writer, TYPE_UVEC2);
    uint32_t uint_type = writer_basic_type(writer, TYPE_UINT);
    uint32_t type =
        writer_unique_type(writer, SpvOpTypeFunction, OPERANDS(address_type, uint_type, uint_type));
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpFunction,
                OPERANDS(address_type, lowering->fetch_function, SpvFunctionControlMaskNone, type));
    uint32_t variable = writer_compute(writer, SpvOpFunctionParameter, uint_type, NULL, 0);
    Number index = {.id = writer_compute(writer, SpvOpFunctionParameter, uint_type, NULL, 0)};
    writer_compute(writer, SpvOpLabel, 0, NULL, 0);

    uint32_t merge = writer_new_id(writer);
    WordList *cases = &lowering->scratch;
    cases->count = 0;
    word_list_append(&lowering->job, cases, OPERANDS(variable, merge));
    for (size_t i = 0; i < arrays->count; i++) {
        uint32_t label = writer_new_id(writer);
        word_list_append(&lowering->job, cases, OPERANDS(arrays->words[i], label));
    }
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpSelectionMerge, OPERANDS(merge, SpvSelectionControlMaskNone));
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpSwitch, cases->words, cases->count);
    for (size_t i = 2; i < cases->count; i += 2) {
        writer_emit(writer, SECTION_FUNCTIONS, SpvOpLabel, &cases->words[i + 1], 1);
        uint32_t address = read_cell(lowering, cases->words[i], &index);
        writer_emit(writer, SECTION_FUNCTIONS, SpvOpReturnValue, &address, 1);
    }
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpLabel, &merge, 1);
    uint32_t none = writer_define(writer, SECTION_BASICS, SpvOpConstantNull, address_type, NULL, 0);
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpReturnValue, &none, 1);
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpFunctionEnd, NULL, 0);
}
