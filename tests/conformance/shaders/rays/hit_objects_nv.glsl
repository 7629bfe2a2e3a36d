// GL_NV_shader_invocation_reorder, under the names of hit_objects_ext.glsl.
#extension GL_NV_shader_invocation_reorder : require

#define HitObject hitObjectNV
#define OBJECT_ATTRIBUTES(index) layout(location = index) hitObjectAttributeNV

#define reorder reorderThreadNV
#define trace(object, scene, flags, mask, offset, stride, miss, origin, t_min, direction, t_max, payload) \
    hitObjectTraceRayNV(object, scene, flags, mask, offset, stride, miss, origin, t_min, direction, t_max, 0)
#define execute(object, payload) hitObjectExecuteShaderNV(object, 0)
#define record_empty hitObjectRecordEmptyNV
#define record_miss(object, flags, index, origin, t_min, direction, t_max) \
    hitObjectRecordMissNV(object, index, origin, t_min, direction, t_max)
#define get_attributes(object, attributes) hitObjectGetAttributesNV(object, 0)
#define get_hit_kind hitObjectGetHitKindNV
#define get_primitive hitObjectGetPrimitiveIndexNV
#define get_geometry hitObjectGetGeometryIndexNV
#define get_instance hitObjectGetInstanceIdNV
#define get_custom_index hitObjectGetInstanceCustomIndexNV
#define get_object_origin hitObjectGetObjectRayOriginNV
#define get_object_direction hitObjectGetObjectRayDirectionNV
#define get_world_direction hitObjectGetWorldRayDirectionNV
#define get_world_origin hitObjectGetWorldRayOriginNV
#define get_object_to_world hitObjectGetObjectToWorldNV
#define get_world_to_object hitObjectGetWorldToObjectNV
#define get_t_max hitObjectGetRayTMaxNV
#define get_t_min hitObjectGetRayTMinNV
#define get_index hitObjectGetShaderBindingTableRecordIndexNV
#define get_record hitObjectGetShaderRecordBufferHandleNV
#define is_empty hitObjectIsEmptyNV
#define is_hit hitObjectIsHitNV
#define is_miss hitObjectIsMissNV
