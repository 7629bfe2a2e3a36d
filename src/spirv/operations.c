/* Turns each instruction of SPV_KHR_ray_query into a call of the library. */
#include "spirv/lowering.h"

#include <string.h>

typedef struct Operation {
    uint32_t opcode;
    BasicType result;
    const char *function;
    /* A letter each: query, structure, uint, float, vec3, and c for "candidate or committed". */
    const char *operands;
} Operation;

static const Operation operations[] = {
    {SpvOpRayQueryInitializeKHR, TYPE_VOID, "coppice_query_initialize", "qsuuvfvf"},
    {SpvOpRayQueryProceedKHR, TYPE_BOOL, "coppice_query_proceed", "q"},
    {SpvOpRayQueryTerminateKHR, TYPE_VOID, "coppice_query_terminate", "q"},
    {SpvOpRayQueryConfirmIntersectionKHR, TYPE_VOID, "coppice_query_confirm", "q"},
    {SpvOpRayQueryGenerateIntersectionKHR, TYPE_VOID, "coppice_query_generate", "qf"},
    {SpvOpRayQueryGetRayTMinKHR, TYPE_FLOAT, "coppice_query_tmin", "q"},
    {SpvOpRayQueryGetRayFlagsKHR, TYPE_UINT, "coppice_query_flags", "q"},
    {SpvOpRayQueryGetWorldRayOriginKHR, TYPE_VEC3, "coppice_query_world_origin", "q"},
    {SpvOpRayQueryGetWorldRayDirectionKHR, TYPE_VEC3, "coppice_query_world_direction", "q"},
    {SpvOpRayQueryGetIntersectionCandidateAABBOpaqueKHR, TYPE_BOOL, "coppice_query_candidate_box_opaque",
     "q"},
    {SpvOpRayQueryGetIntersectionTypeKHR, TYPE_UINT, "coppice_query_type", "qc"},
    {SpvOpRayQueryGetIntersectionInstanceCustomIndexKHR, TYPE_UINT, "coppice_query_custom_index", "qc"},
    {SpvOpRayQueryGetIntersectionInstanceIdKHR, TYPE_UINT, "coppice_query_instance", "qc"},
    {SpvOpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR, TYPE_UINT,
     "coppice_query_binding_offset", "qc"},
    {SpvOpRayQueryGetIntersectionGeometryIndexKHR, TYPE_UINT, "coppice_query_geometry", "qc"},
    {SpvOpRayQueryGetIntersectionPrimitiveIndexKHR, TYPE_UINT, "coppice_query_primitive", "qc"},
    {SpvOpRayQueryGetIntersectionTKHR, TYPE_FLOAT, "coppice_query_t", "qc"},
    {SpvOpRayQueryGetIntersectionBarycentricsKHR, TYPE_VEC2, "coppice_query_barycentrics", "qc"},
    {SpvOpRayQueryGetIntersectionFrontFaceKHR, TYPE_BOOL, "coppice_query_front_face", "qc"},
    {SpvOpRayQueryGetIntersectionObjectRayOriginKHR, TYPE_VEC3, "coppice_query_object_origin", "qc"},
    {SpvOpRayQueryGetIntersectionObjectRayDirectionKHR, TYPE_VEC3, "coppice_query_object_direction", "qc"},
    {SpvOpRayQueryGetIntersectionObjectToWorldKHR, TYPE_MAT4X3, "coppice_query_object_to_world", "qc"},
    {SpvOpRayQueryGetIntersectionWorldToObjectKHR, TYPE_MAT4X3, "coppice_query_world_to_object", "qc"},
    {OP_RAY_QUERY_GET_VERTEX_POSITIONS, TYPE_VEC3, "coppice_query_vertex", "qc"},
};
_Static_assert(LENGTH_OF(operations) == QUERY_OPERATION_COUNT, "one cached function per operation");

static uint32_t function_of(Lowering *lowering, const Operation *operation)
{
    Library *library = &lowering->library;
    uint32_t *id = &lowering->operation_functions[operation - operations];
    if (!*id && (library->new_ids || library_open(library, &lowering->writer, lowering->library_code)))
        *id = library_function(library, operation->function);
    return *id;
}

static uint32_t committed_argument(Lowering *lowering, uint32_t id)
{
    Writer *writer = &lowering->writer;
    uint32_t type = writer_basic_type(writer, TYPE_BOOL);
    Number which = number_from(lowering, id);
    if (!which.id)
        return writer_define(writer, SECTION_BASICS, which.value ? SpvOpConstantTrue : SpvOpConstantFalse,
                             type, NULL, 0);
    uint32_t zero = writer_constant(writer, 0);
    return writer_compute(writer, SpvOpINotEqual, type, OPERANDS(which.id, zero));
}

static uint32_t argument(Lowering *lowering, char letter, uint32_t id)
{
    switch (letter) {
    case 'q':
        return query_index(lowering, id);
    case 's':
        if (kind_of_value(lowering, id) != KIND_STRUCTURE)
            job_refuse(&lowering->job, "%%%u is not an acceleration structure", id);
        return unwrap(lowering, id);
    case 'u':
        return number_id(lowering, number_from(lowering, id));
    case 'c':
        return committed_argument(lowering, id);
    default:
        if (module_type_of(&lowering->module, id) !=
            writer_basic_type(&lowering->writer, letter == 'v' ? TYPE_VEC3 : TYPE_FLOAT))
            job_refuse(&lowering->job, "%%%u is not a %s", id,
                       letter == 'v' ? "vector of three 32-bit floats" : "32-bit float");
        return id;
    }
}

/* `call` holds the function and its arguments, with room for one more. */
static void fetch_positions(Lowering *lowering, Instruction instruction, uint32_t *call, size_t count)
{
    Writer *writer = &lowering->writer;
    uint32_t vec3 = writer_basic_type(writer, TYPE_VEC3);
    Instruction type = module_definition(&lowering->module, instruction.words[1]);
    uint32_t length = 0;
    if (type.opcode != SpvOpTypeArray || type.words[2] != vec3 ||
        !module_constant(&lowering->module, type.words[3], &length) || length != 3)
        job_refuse(&lowering->job, "the vertex positions %%%u are not three vectors", instruction.words[2]);

    uint32_t array[5] = {instruction.words[1], instruction.words[2]};
    for (uint32_t corner = 0; corner < 3; corner++) {
        call[count] = writer_constant(writer, corner);
        array[2 + corner] = writer_compute(writer, SpvOpFunctionCall, vec3, call, count + 1);
    }
    writer_emit(writer, SECTION_FUNCTIONS, SpvOpCompositeConstruct, array, LENGTH_OF(array));
}

static void lower_operation(Lowering *lowering, const Operation *operation, Instruction instruction)
{
    Writer *writer = &lowering->writer;
    uint32_t first = operation->result == TYPE_VOID ? 1 : 3;
    uint32_t count = (uint32_t)strlen(operation->operands);
    uint32_t call[9] = {function_of(lowering, operation)};
    for (uint32_t i = 0; i < count; i++)
        call[1 + i] = argument(lowering, operation->operands[i], word_of(instruction, first + i));
    if (operation->opcode == OP_RAY_QUERY_GET_VERTEX_POSITIONS) {
        fetch_positions(lowering, instruction, call, 1 + count);
        return;
    }

    uint32_t type = writer_basic_type(writer, operation->result);
    uint32_t value = writer_compute(writer, SpvOpFunctionCall, type, call, 1 + count);
    if (operation->result == TYPE_VOID)
        return;
    Instruction wanted = module_definition(&lowering->module, instruction.words[1]);
    bool same = instruction.words[1] == type;
    if (!same && (operation->result != TYPE_UINT || wanted.opcode != SpvOpTypeInt || wanted.words[2] != 32))
        job_refuse(&lowering->job, "%%%u has the wrong type for opcode %u", instruction.words[2],
                   instruction.opcode);
    writer_emit(writer, SECTION_FUNCTIONS, same ? SpvOpCopyObject : SpvOpBitcast,
                OPERANDS(instruction.words[1], instruction.words[2], value));
}

bool lower_query_operation(Lowering *lowering, Instruction instruction)
{
    if (instruction.opcode < SpvOpRayQueryInitializeKHR)
        return false;
    for (const Operation *each = operations; each < operations + LENGTH_OF(operations); each++) {
        if (each->opcode == instruction.opcode) {
            lower_operation(lowering, each, instruction);
            return true;
        }
    }
    return false;
}
