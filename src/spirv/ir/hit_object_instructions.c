#include "spirv/ir/hit_object_instructions.h"

/* The EXT opcodes are newer than the oldest headers that we build with. */
const HitInstruction hit_instructions[] = {
    {SpvOpReorderThreadWithHintNV, 5314, HIT_REORDER, NULL, "", TYPE_VOID},
    {SpvOpReorderThreadWithHitObjectNV, 5315, HIT_REORDER, NULL, "", TYPE_VOID},
    {SpvOpHitObjectTraceRayNV, 5316, HIT_TRACE, NULL, "t", TYPE_VOID},
    {SpvOpHitObjectExecuteShaderNV, 5319, HIT_EXECUTE, NULL, "", TYPE_VOID},
    {0, 5310, HIT_EXECUTE, NULL, "", TYPE_VOID},
    {0, 5311, HIT_TRACE_AND_EXECUTE, NULL, "t", TYPE_VOID},

    {SpvOpHitObjectRecordEmptyNV, 5318, HIT_RECORD, "record_empty", "", TYPE_VOID},
    {SpvOpHitObjectRecordMissNV, 0, HIT_RECORD, "record_miss_without_flags", "uvfvf", TYPE_VOID},
    {0, 5305, HIT_RECORD, "record_miss", "uuvfvf", TYPE_VOID},
    {SpvOpHitObjectRecordHitNV, 0, HIT_RECORD, "record_hit", "tuuuuuuvfvfa", TYPE_VOID},
    {SpvOpHitObjectRecordHitWithIndexNV, 0, HIT_RECORD, "record_hit_with_index", "tuuuuuvfvfa", TYPE_VOID},
    {0, 5304, HIT_RECORD_FROM_QUERY, "record_from_query", "", TYPE_VOID},
    {0, 5309, HIT_CHANGE, "set_record_index", "u", TYPE_VOID},

    {SpvOpHitObjectIsEmptyNV, 5350, HIT_GET, "object_is_empty", "", TYPE_BOOL},
    {SpvOpHitObjectIsHitNV, 5351, HIT_GET, "object_is_hit", "", TYPE_BOOL},
    {SpvOpHitObjectIsMissNV, 5352, HIT_GET, "object_is_miss", "", TYPE_BOOL},
    {SpvOpHitObjectGetWorldRayOriginNV, 5330, HIT_GET, "get_world_ray_origin", "", TYPE_VEC3},
    {SpvOpHitObjectGetWorldRayDirectionNV, 5329, HIT_GET, "get_world_ray_direction", "", TYPE_VEC3},
    {SpvOpHitObjectGetRayTMinNV, 5347, HIT_GET, "get_tmin", "", TYPE_FLOAT},
    {SpvOpHitObjectGetRayTMaxNV, 5333, HIT_GET, "get_tmax", "", TYPE_FLOAT},
    {0, 5308, HIT_GET, "get_ray_flags", "", TYPE_UINT},
    {SpvOpHitObjectGetCurrentTimeNV, 5320, HIT_GET, "get_time", "", TYPE_FLOAT},
    {SpvOpHitObjectGetObjectRayOriginNV, 5327, HIT_GET, "get_object_ray_origin", "", TYPE_VEC3},
    {SpvOpHitObjectGetObjectRayDirectionNV, 5328, HIT_GET, "get_object_ray_direction", "", TYPE_VEC3},
    {SpvOpHitObjectGetObjectToWorldNV, 5331, HIT_GET, "get_object_to_world", "", TYPE_MAT4X3},
    {SpvOpHitObjectGetWorldToObjectNV, 5332, HIT_GET, "get_world_to_object", "", TYPE_MAT4X3},
    {SpvOpHitObjectGetInstanceIdNV, 5325, HIT_GET, "get_instance_id", "", TYPE_UINT},
    {SpvOpHitObjectGetInstanceCustomIndexNV, 5326, HIT_GET, "get_custom_index", "", TYPE_UINT},
    {SpvOpHitObjectGetGeometryIndexNV, 5324, HIT_GET, "get_geometry_index", "", TYPE_UINT},
    {SpvOpHitObjectGetPrimitiveIndexNV, 5323, HIT_GET, "get_primitive_index", "", TYPE_UINT},
    {SpvOpHitObjectGetHitKindNV, 5322, HIT_GET, "get_hit_kind", "", TYPE_UINT},
    {SpvOpHitObjectGetShaderBindingTableRecordIndexNV, 5348, HIT_GET, "get_record_index", "", TYPE_UINT},
    {SpvOpHitObjectGetShaderRecordBufferHandleNV, 5349, HIT_GET, "get_record_address", "", TYPE_UVEC2},
    {0, 5307, HIT_GET_VERTICES, "get_vertex", "", TYPE_VEC3},
    {SpvOpHitObjectGetAttributesNV, 5321, HIT_GET_ATTRIBUTES, NULL, "a", TYPE_VOID},

    {SpvOpHitObjectTraceRayMotionNV, 5317, HIT_WITH_MOTION, NULL, "", TYPE_VOID},
    {0, 5312, HIT_WITH_MOTION, NULL, "", TYPE_VOID},
    {SpvOpHitObjectRecordMissMotionNV, 5306, HIT_WITH_MOTION, NULL, "", TYPE_VOID},
    {SpvOpHitObjectRecordHitMotionNV, 0, HIT_WITH_MOTION, NULL, "", TYPE_VOID},
    {SpvOpHitObjectRecordHitWithIndexMotionNV, 0, HIT_WITH_MOTION, NULL, "", TYPE_VOID},
};
const size_t hit_instruction_count = LENGTH_OF(hit_instructions);

const HitInstruction *find_hit_instruction(uint32_t opcode)
{
    for (size_t i = 0; opcode >= SpvOpHitObjectRecordHitMotionNV && i < hit_instruction_count; i++)
        if (hit_instructions[i].nv_opcode == opcode || hit_instructions[i].ext_opcode == opcode)
            return &hit_instructions[i];
    return NULL;
}
