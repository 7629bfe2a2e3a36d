/* From the application's values to the plain integers that the lowered code computes with. */
#include "spirv/lowering.h"

Kind kind_of_type(const Lowering *lowering, uint32_t type)
{
    return type < lowering->module.bound ? lowering->facts[type].kind : KIND_PLAIN;
}

Kind kind_of_value(const Lowering *lowering, uint32_t id)
{
    return kind_of_type(lowering, module_type_of(&lowering->module, id));
}

bool kind_is_pointer(Kind kind)
{
    return kind >= KIND_QUERY_POINTER;
}

uint32_t payload_type(Lowering *lowering, Kind kind)
{
    bool is_address = kind == KIND_STRUCTURE || kind == KIND_DESCRIPTOR_POINTER;
    return writer_basic_type(&lowering->writer, is_address ? TYPE_UVEC2 : TYPE_UINT);
}

uint32_t unwrap(Lowering *lowering, uint32_t id)
{
    uint32_t type = payload_type(lowering, kind_of_value(lowering, id));
    return writer_compute(&lowering->writer, SpvOpCompositeExtract, type, OPERANDS(id, 0));
}

uint32_t payload_of(Lowering *lowering, uint32_t id)
{
    switch (kind_of_value(lowering, id)) {
    case KIND_QUERY_POINTER:
        return query_index(lowering, id);
    case KIND_DESCRIPTOR_POINTER:
        return descriptor_address(lowering, id);
    case KIND_DESCRIPTOR_ARRAY_POINTER:
        return descriptor_array_number(lowering, id);
    default:
        return unwrap(lowering, id);
    }
}

Number number_from(Lowering *lowering, uint32_t id)
{
    Number number = {0};
    if (module_constant(&lowering->module, id, &number.value))
        return number;

    Instruction type = module_definition(&lowering->module, module_type_of(&lowering->module, id));
    if (type.opcode != SpvOpTypeInt)
        job_refuse(&lowering->job, "%%%u is not an integer", id);
    uint32_t uint_type = writer_basic_type(&lowering->writer, TYPE_UINT);
    if (word_of(type, 1) == uint_type)
        return (Number){.id = id};
    uint32_t conversion = word_of(type, 2) == 32 ? SpvOpBitcast : SpvOpUConvert;
    return (Number){.id = writer_compute(&lowering->writer, conversion, uint_type, &id, 1)};
}

uint32_t number_id(Lowering *lowering, Number number)
{
    return number.id ? number.id : writer_constant(&lowering->writer, number.value);
}

bool derives_pointer(Instruction instruction)
{
    return instruction.opcode == SpvOpAccessChain || instruction.opcode == SpvOpInBoundsAccessChain ||
           (instruction.opcode == SpvOpCopyObject && instruction.count == 4);
}

bool pointer_steps_allowed(Lowering *lowering, uint32_t steps, uint32_t pointer)
{
    if (steps > MAX_POINTER_STEPS)
        job_refuse(&lowering->job, "%%%u is more than %d access chains and copies away from a variable",
                   pointer, MAX_POINTER_STEPS);
    return job_ok(&lowering->job);
}
