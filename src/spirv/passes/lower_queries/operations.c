/* Turns each operation on a query into a call of the traversal. */
#include "spirv/passes/lower_queries/queries.h"

#include <string.h>

typedef struct Operation {
    uint32_t opcode;
    BasicType result;
    const char *function;
    /* A letter each: query, address, uint, float, vec3, and c for "candidate or committed". */
    const char *operands;
} Operation;

static const Operation operations[] = {
    {SpvOpRayQueryInitializeKHR, TYPE_VOID, "coppice_query_initialize", "qauuvfvf"},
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
    {OP_RAY_QUERY_GET_QUAD, TYPE_UVEC4, "coppice_query_quad", "qu"},
};

static const Operation *find_operation(uint32_t opcode)
{
    for (size_t i = 0; opcode >= SpvOpRayQueryInitializeKHR && i < LENGTH_OF(operations); i++)
        if (operations[i].opcode == opcode)
            return &operations[i];
    return NULL;
}

bool is_query_operation(uint32_t opcode)
{
    return find_operation(opcode);
}

static uint32_t build_is_committed(Cursor at, uint32_t id)
{
    const Uint which = build_uint_from(at, id);
    if (!which.id)
        return declare_bool(at.module, which.value);
    return build_comparison(at, SpvOpINotEqual, which.id, declare_uint(at.module, 0));
}

static uint32_t build_argument(QueryPass *pass, Cursor at, char letter, uint32_t id)
{
    switch (letter) {
    case 'q':
        return build_slot(pass, at, id);
    case 'a':
        return id;
    case 'u':
        return uint_id(at.module, build_uint_from(at, id));
    case 'c':
        return build_is_committed(at, id);
    default:
        if (module_definition(at.module, id)->type !=
            declare_type(at.module, letter == 'v' ? TYPE_VEC3 : TYPE_FLOAT))
            context_refuse(at.module->context, "%%%u is not a %s", id,
                           letter == 'v' ? "vector of three 32-bit floats" : "32-bit float");
        return id;
    }
}

/* `call` holds the function and its arguments, with room for one more. */
static void lower_position_fetch(Module *module, Instruction *fetch, uint32_t *call, size_t count)
{
    uint32_t vec3 = declare_type(module, TYPE_VEC3);
    const Instruction *type = module_definition(module, fetch->type);
    uint32_t length = 0;
    if (type->opcode != SpvOpTypeArray || operand(type, 0) != vec3 ||
        !module_constant(module, operand(type, 1), &length) || length != 3)
        context_refuse(module->context, "the vertex positions %%%u are not three vectors", fetch->result);

    uint32_t vertices[3];
    for (uint32_t i = 0; i < LENGTH_OF(vertices); i++) {
        call[count] = declare_uint(module, i);
        vertices[i] = build_value(cursor_before(module, fetch), SpvOpFunctionCall, vec3, call, count + 1);
    }
    instruction_rewrite(module, fetch, SpvOpCompositeConstruct, vertices, LENGTH_OF(vertices));
}

static void refuse_result_type(const Module *module, const Instruction *instruction)
{
    context_refuse(module->context, "%%%u has the wrong type for opcode %u", instruction->result,
                   instruction->opcode);
}

/* A step after the end of the traversal does nothing, so it needs no branch around it. */
static void lower_fused_proceed(QueryPass *pass, Instruction *proceed, uint32_t searching)
{
    enum {
        KEY_CONTINUES,
        KEY_STEP
    };
    Module *module = pass->opaque.module;
    const Cursor at = cursor_before(module, proceed);
    uint32_t type = declare_type(module, TYPE_BOOL);
    if (proceed->type != type)
        refuse_result_type(module, proceed);
    uint32_t slot = build_slot(pass, at, operand(proceed, 0));
    uint32_t continues = traversal_function(&pass->traversal, KEY_CONTINUES, "coppice_query_continues");
    uint32_t step = traversal_function(&pass->traversal, KEY_STEP, "coppice_query_step");
    uint32_t goes_on = build_value(at, SpvOpFunctionCall, type, OPERANDS(continues, slot));
    uint32_t found = build_value(at, SpvOpFunctionCall, type, OPERANDS(step, slot));
    uint32_t missed = build_value(at, SpvOpLogicalNot, type, &found, 1);
    build_store(at, searching, build_comparison(at, SpvOpLogicalAnd, goes_on, missed));
    instruction_rewrite(module, proceed, SpvOpCopyObject, &found, 1);
}

void lower_query_operation(QueryPass *pass, Instruction *instruction)
{
    Module *module = pass->opaque.module;
    uint32_t searching = id_map_word(&pass->searching, instruction->result);
    if (searching) {
        lower_fused_proceed(pass, instruction, searching);
        return;
    }
    const Cursor at = cursor_before(module, instruction);
    const Operation *operation = find_operation(instruction->opcode);
    uint32_t call[9] = {traversal_function(&pass->traversal, operation->opcode, operation->function)};
    size_t count = 1 + strlen(operation->operands);
    for (uint32_t i = 1; i < count; i++)
        call[i] = build_argument(pass, at, operation->operands[i - 1], operand(instruction, i - 1));
    if (operation->opcode == OP_RAY_QUERY_GET_VERTEX_POSITIONS) {
        lower_position_fetch(module, instruction, call, count);
        return;
    }

    uint32_t type = declare_type(module, operation->result);
    uint32_t value = build_value(at, SpvOpFunctionCall, type, call, count);
    const Instruction *wanted = module_definition(module, instruction->type);
    if (operation->result == TYPE_VOID)
        instruction_remove(module, instruction);
    else if (instruction->type == type)
        instruction_rewrite(module, instruction, SpvOpCopyObject, &value, 1);
    else if (operation->result == TYPE_UINT && wanted->opcode == SpvOpTypeInt && operand(wanted, 0) == 32)
        instruction_rewrite(module, instruction, SpvOpBitcast, &value, 1);
    else
        refuse_result_type(module, instruction);
}
