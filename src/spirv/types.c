/* Lowers what stands outside functions: finds each type's kind, and redeclares those that must go. */
#include "spirv/lowering.h"

static Kind classify_array(Lowering *lowering, Instruction array)
{
    Kind element = kind_of_type(lowering, array.words[2]);
    if (element == KIND_QUERIES)
        lowering->facts[array.words[1]].number = queries_in_array(lowering, array);
    if (element == KIND_PLAIN || element == KIND_QUERIES)
        return element;
    return element == KIND_STRUCTURE ? KIND_STRUCTURE_ARRAY : KIND_STRUCTURE_AGGREGATE;
}

static Kind classify_struct(Lowering *lowering, Instruction type)
{
    Kind kind = KIND_PLAIN;
    for (uint32_t i = 2; i < type.count; i++) {
        Kind member = kind_of_type(lowering, type.words[i]);
        if (member == KIND_QUERIES)
            job_refuse(&lowering->job, "struct %%%u holds a ray query, which Vulkan forbids", type.words[1]);
        if (member != KIND_PLAIN)
            kind = KIND_STRUCTURE_AGGREGATE;
    }
    return kind;
}

static Kind classify_pointer(Lowering *lowering, Instruction pointer)
{
    uint32_t storage = pointer.words[2];
    Kind pointee = kind_of_type(lowering, pointer.words[3]);
    if (pointee == KIND_PLAIN)
        return KIND_PLAIN;
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
        return pointee == KIND_QUERIES ? KIND_QUERY_POINTER : KIND_PLAIN;

    if (pointee == KIND_QUERIES || storage != SpvStorageClassUniformConstant)
        job_refuse(&lowering->job, "type %%%u puts %s in storage class %u", pointer.words[1],
                   pointee == KIND_QUERIES ? "a ray query" : "an acceleration structure", storage);
    else if (pointee != KIND_STRUCTURE && pointee != KIND_STRUCTURE_ARRAY)
        job_refuse(&lowering->job,
                   "type %%%u has structure descriptors in a struct or a nested array, which Vulkan forbids",
                   pointer.words[1]);
    return pointee == KIND_STRUCTURE ? KIND_DESCRIPTOR_POINTER : KIND_DESCRIPTOR_ARRAY_POINTER;
}

static Kind classify(Lowering *lowering, Instruction instruction)
{
    switch (instruction.opcode) {
    case SpvOpTypeRayQueryKHR:
        lowering->facts[instruction.words[1]].number.value = 1;
        return KIND_QUERIES;
    case SpvOpTypeAccelerationStructureKHR:
        return KIND_STRUCTURE;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return classify_array(lowering, instruction);
    case SpvOpTypeStruct:
        return classify_struct(lowering, instruction);
    case SpvOpTypePointer:
        return classify_pointer(lowering, instruction);
    default:
        return KIND_PLAIN;
    }
}

void lower_global(Lowering *lowering, Instruction instruction, Section section)
{
    Kind kind = classify(lowering, instruction);
    if (kind != KIND_PLAIN)
        lowering->facts[instruction.words[1]].kind = (uint8_t)kind;
    Kind variable =
        instruction.opcode == SpvOpVariable ? kind_of_type(lowering, instruction.words[1]) : KIND_PLAIN;

    if (kind_is_pointer(kind) || kind == KIND_STRUCTURE || instruction.opcode == SpvOpTypeRayQueryKHR) {
        uint32_t payload = payload_type(lowering, kind);
        writer_emit(&lowering->writer, section, SpvOpTypeStruct, OPERANDS(instruction.words[1], payload));
    } else if (variable == KIND_QUERY_POINTER) {
        lower_query_variable(lowering, instruction, section);
    } else if (kind_is_pointer(variable)) {
        lower_descriptor_variable(lowering, instruction);
    } else {
        writer_copy(&lowering->writer, section, instruction);
    }
}
