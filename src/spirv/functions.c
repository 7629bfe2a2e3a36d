/* Lowers what stands inside functions and makes, moves or passes structures and our pointers. */
#include "spirv/lowering.h"

static void emit(Lowering *lowering, uint32_t opcode, const uint32_t *operands, size_t count)
{
    writer_emit(&lowering->writer, SECTION_FUNCTIONS, opcode, operands, count);
}

/* Gives an instruction's result its payload. */
static void wrap_result(Lowering *lowering, Instruction instruction, uint32_t payload)
{
    emit(lowering, SpvOpCompositeConstruct, OPERANDS(instruction.words[1], instruction.words[2], payload));
}

static void lower_conversion(Lowering *lowering, Instruction instruction)
{
    const Module *module = &lowering->module;
    uint32_t address = instruction.words[3];
    uint32_t type = module_type_of(module, address);
    Instruction scalar = module_definition(module, type);
    uint32_t length = 1;
    if (scalar.opcode == SpvOpTypeVector) {
        length = scalar.words[3];
        scalar = module_definition(module, scalar.words[2]);
    }
    if (scalar.opcode != SpvOpTypeInt || scalar.words[2] * length != 64 ||
        kind_of_type(lowering, instruction.words[1]) != KIND_STRUCTURE)
        job_refuse(&lowering->job, "%%%u does not convert 64 bits to a structure", instruction.words[2]);

    uint32_t uvec2 = writer_basic_type(&lowering->writer, TYPE_UVEC2);
    if (type != uvec2)
        address = writer_compute(&lowering->writer, SpvOpBitcast, uvec2, &address, 1);
    wrap_result(lowering, instruction, address);
}

/* Before SPIR-V 1.4 OpSelect takes no struct, and wants a condition per component. */
static void lower_select(Lowering *lowering, Instruction instruction, Kind kind)
{
    Writer *writer = &lowering->writer;
    uint32_t type = payload_type(lowering, kind);
    uint32_t operands[] = {instruction.words[3], 0, 0};
    if (type == writer_basic_type(writer, TYPE_UVEC2))
        operands[0] = writer_compute(writer, SpvOpCompositeConstruct, writer_basic_type(writer, TYPE_BVEC2),
                                     OPERANDS(operands[0], operands[0]));
    for (uint32_t i = 1; i < 3; i++)
        operands[i] = payload_of(lowering, instruction.words[3 + i]);
    wrap_result(lowering, instruction, writer_compute(writer, SpvOpSelect, type, operands, 3));
}

/* Arguments are wrapped in the parameter's type, not their own: glslang passes Private queries to
 * Function parameters, and converted structures to pointer parameters. */
static void lower_call(Lowering *lowering, Instruction call)
{
    const Module *module = &lowering->module;
    Instruction function = module_definition(module, call.words[3]);
    Instruction signature = module_definition(module, word_of(function, 4));
    if (function.opcode != SpvOpFunction || signature.count + 1 != call.count)
        job_refuse(&lowering->job, "call %%%u fits no function of the module", call.words[2]);

    WordList *operands = &lowering->scratch;
    operands->count = 0;
    word_list_append(&lowering->job, operands, call.words + 1, call.count - 1);
    for (uint32_t i = 4; i < call.count && job_ok(&lowering->job); i++) {
        uint32_t type = word_of(signature, i - 1);
        Kind wanted = kind_of_type(lowering, type);
        Kind given = kind_of_value(lowering, call.words[i]);
        if (!kind_is_pointer(wanted) && !kind_is_pointer(given))
            continue;
        if (given != wanted && (given != KIND_STRUCTURE || wanted != KIND_DESCRIPTOR_POINTER))
            job_refuse(&lowering->job, "argument %%%u does not fit its parameter", call.words[i]);
        uint32_t payload = payload_of(lowering, call.words[i]);
        operands->words[i - 1] =
            writer_compute(&lowering->writer, SpvOpCompositeConstruct, type, &payload, 1);
    }
    emit(lowering, SpvOpFunctionCall, operands->words, operands->count);
}

static bool points_to_descriptors(const Lowering *lowering, uint32_t id)
{
    Kind kind = kind_of_value(lowering, id);
    return kind == KIND_DESCRIPTOR_POINTER || kind == KIND_DESCRIPTOR_ARRAY_POINTER;
}

/* Any other use of one of our pointers would reach the driver with a meaningless operand. */
static void pass_through(Lowering *lowering, Instruction instruction)
{
    /* Debug information may name anything. A getter newer than we are has its query in word 3. */
    uint32_t count = instruction.opcode == SpvOpExtInst || instruction.opcode == SpvOpSwitch ||
                             instruction.opcode == SpvOpFunctionParameter
                         ? 0
                         : instruction.count;
    for (uint32_t i = 1; i < count; i++) {
        Kind kind = kind_of_value(lowering, instruction.words[i]);
        if (kind_is_pointer(kind) &&
            (opcode_is_known(instruction.opcode) ? word_is_id(instruction, i)
                                                 : i == 3 && kind == KIND_QUERY_POINTER))
            job_refuse(&lowering->job, "opcode %u cannot be lowered with %%%u, a pointer to %s",
                       instruction.opcode, instruction.words[i],
                       kind == KIND_QUERY_POINTER ? "a ray query" : "a structure descriptor");
    }
    writer_copy(&lowering->writer, SECTION_FUNCTIONS, instruction);
}

void lower_local(Lowering *lowering, Instruction instruction)
{
    uint32_t opcode = instruction.opcode;
    Kind kind = kind_of_type(lowering, word_of(instruction, 1));

    if (opcode == SpvOpVariable && kind == KIND_QUERY_POINTER) {
        lower_query_variable(lowering, instruction, SECTION_FUNCTIONS);
    } else if (derives_pointer(instruction) && kind_is_pointer(kind)) {
        /* Each use works the pointer out anew. */
        emit(lowering, SpvOpUndef, instruction.words + 1, 2);
    } else if (opcode == SpvOpLoad && kind == KIND_QUERIES) {
        load_queries(lowering, instruction);
    } else if ((opcode == SpvOpStore || opcode == SpvOpCopyMemory) &&
               kind_of_value(lowering, instruction.words[1]) == KIND_QUERY_POINTER) {
        assign_query(lowering, instruction);
    } else if (opcode == SpvOpCompositeExtract && kind == KIND_QUERIES) {
        job_refuse(&lowering->job, "%%%u is taken from an array of ray queries that was loaded whole",
                   instruction.words[2]);
    } else if (opcode == SpvOpLoad && points_to_descriptors(lowering, instruction.words[3])) {
        load_descriptors(lowering, instruction.words[2], instruction.words[3]);
    } else if (opcode == SpvOpCopyMemory && points_to_descriptors(lowering, instruction.words[2])) {
        uint32_t value = writer_new_id(&lowering->writer);
        load_descriptors(lowering, value, instruction.words[2]);
        pass_through(lowering, (Instruction){(const uint32_t[]){3 << SpvWordCountShift | SpvOpStore,
                                                                instruction.words[1], value},
                                             3, SpvOpStore});
    } else if (opcode == SpvOpSelect && (kind == KIND_STRUCTURE || kind_is_pointer(kind))) {
        lower_select(lowering, instruction, kind);
    } else if (opcode == SpvOpConvertUToAccelerationStructureKHR) {
        lower_conversion(lowering, instruction);
    } else if (opcode == SpvOpFunctionCall) {
        lower_call(lowering, instruction);
    } else if (!lower_query_operation(lowering, instruction)) {
        pass_through(lowering, instruction);
    }
}
