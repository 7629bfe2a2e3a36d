#version 460
// Hit objects, in both extensions. The other stages are those of built_ins.glsl, probe.glsl and positions.glsl.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_buffer_reference : require

#if defined(OBJECTS_NV_RGEN) || defined(LEVELS_NV_RCHIT)
#define IS_NV
#include "hit_objects_nv.glsl"
#include "common.glsl"
#elif defined(OBJECTS_EXT_RGEN) || defined(LEVELS_EXT_RCHIT)
#include "common.glsl"
#include "hit_objects_ext.glsl"
#endif
#include "hit_objects.h"

layout(location = 0) rayPayloadEXT uint payload;

#define CALL calls[launch_index()]
#define ORIGIN to_vec3(CALL.origin)
#define DIRECTION to_vec3(CALL.direction)
#define TRACE_INTO(object) \
    trace(object, tlas, CALL.flags, CALL.mask, CALL.sbt_offset, CALL.sbt_stride, CALL.miss, ORIGIN, CALL.t_min, \
          DIRECTION, CALL.t_max, payload)

#ifdef IS_RCHIT_STAGE
layout(location = 1) rayPayloadInEXT uint level;

// Executes its own ray's hit again, as deep as the pipeline allows. The object outlasts that.
void main()
{
    HitObject object;
    TRACE_INTO(object);
    payload = level + 1;
    execute(object, payload);
    put(level);
    put(is_hit(object));
    level = payload;
}
#else
OBJECT_ATTRIBUTES(0) vec2 attributes;
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Record { uint first; };

HitObject pair[2];

void put_kind(HitObject object)
{
    put(uvec3(is_empty(object), is_miss(object), is_hit(object)));
}

// As built_ins.glsl does in a closest-hit or miss shader.
void put_getters(HitObject object)
{
    put(gl_LaunchIDEXT);
    put(gl_LaunchSizeEXT);
    put(get_world_origin(object));
    put(get_world_direction(object));
    put(get_t_min(object));
    put(get_t_max(object));
#ifdef IS_NV
    put(CALL.flags);
#else
    put(get_flags(object));
#endif
    put(CALL.mask);
    if (is_miss(object))
        return;
    put(uvec3(get_instance(object), get_custom_index(object), get_geometry(object)));
    put(get_primitive(object));
    put(get_object_origin(object));
    put(get_object_direction(object));
    for (int column = 0; column < 4; column++)
        put(get_object_to_world(object)[column]);
    put(get_world_to_object(object) * vec4(ORIGIN, 1));
    put(get_world_to_object(object) * vec4(DIRECTION, 0));
    put(get_hit_kind(object));
    get_attributes(object, attributes);
    put(vec3(attributes, get_t_max(object)));
}

#ifdef IS_NV
// Makes up the traced hit again, from what the object tells of it.
void record_again(HitObject object)
{
    if (!is_hit(object))
        return;
    get_attributes(object, attributes);
    const int instance = argument() == RECORD_HIT_OF_NO_INSTANCE ? 1000 : get_instance(object);
    const int primitive = get_primitive(object), geometry = get_geometry(object);
    const uint kind = get_hit_kind(object), index = get_index(object);
    const float t = get_t_max(object);
    record_empty(object);
    if (argument() == RECORD_HIT_WITH_INDEX)
        hitObjectRecordHitWithIndexNV(object, tlas, instance, primitive, geometry, kind, index, ORIGIN, CALL.t_min,
                                      DIRECTION, t, 0);
    else
        hitObjectRecordHitNV(object, tlas, instance, primitive, geometry, kind, CALL.sbt_offset, CALL.sbt_stride,
                             ORIGIN, CALL.t_min, DIRECTION, t, 0);
}
#else
// It reports an AABB as built_ins.glsl does.
void record_query(inout HitObject object)
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, tlas, CALL.flags, CALL.mask, ORIGIN, CALL.t_min, DIRECTION, CALL.t_max);
    while (rayQueryProceedEXT(query))
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT)
            rayQueryGenerateIntersectionEXT(query, 2.0);
    attributes = vec2(0.25, 0.5);
    record_from_query(object, query, CALL.sbt_offset, attributes, 77);
}

layout(location = 2) callableDataEXT uint data;

void finish(rayQueryEXT query, uint mask)
{
    rayQueryInitializeEXT(query, tlas, CALL.flags, mask, ORIGIN, CALL.t_min, DIRECTION, CALL.t_max);
    while (rayQueryProceedEXT(query)) {}
}

// The second query finds nothing. Recording is the only use of either after the calls.
void record_two_queries(inout HitObject object)
{
    rayQueryEXT first, second;
    finish(first, CALL.mask);
    finish(second, 0);
    executeCallableEXT(PROBED_CALLABLE, 2);
    TRACE(0)
    attributes = vec2(0);
    record_from_query(object, second, CALL.sbt_offset, attributes, 0);
    put(is_hit(object));
    record_from_query(object, first, CALL.sbt_offset, attributes, 0);
    put(is_hit(object));
    put(get_instance(object));
    put(get_primitive(object));
}
#endif

void main()
{
    HitObject object;
    const uint mode = argument();
    payload = 0;
    if (mode == PLAIN_TRACE) {
        TRACE(0)
        return;
    }
    if (mode == RECORD_MISS)
        record_miss(object, CALL.flags, CALL.miss, ORIGIN, CALL.t_min, DIRECTION, CALL.t_max);
    else if (mode == RECORD_EMPTY)
        record_empty(object);
#ifndef IS_NV
    else if (mode == RECORD_FROM_QUERY)
        record_query(object);
    else if (mode == RECORD_TWO_QUERIES)
        record_two_queries(object);
    else if (mode == FUSE_ALL)
        trace_reorder_execute(object, tlas, CALL.flags, CALL.mask, CALL.sbt_offset, CALL.sbt_stride, CALL.miss, ORIGIN,
                              CALL.t_min, DIRECTION, CALL.t_max, payload);
#endif
    else
        TRACE_INTO(object);
    reorder(object);
    reorder(mode, 4u);

    switch (mode) {
    case LOG_GETTERS:
        put_getters(object);
        return;
    case LOG_RECORD:
        put_kind(object);
        put(get_index(object));
        put(Record(get_record(object)).first);
        return;
    case RECORD_EMPTY:
        put_kind(object);
        put(get_instance(object));
        put(get_object_to_world(object)[1].y);
        break;
    case EXECUTE_TWO_BACKWARD:
        for (uint i = 0; i < 2; i++)
            trace(pair[i], tlas, CALL.flags, CALL.mask * i, CALL.sbt_offset, 0, CALL.miss, ORIGIN, CALL.t_min, DIRECTION,
                  CALL.t_max, payload);
        for (int i = 1; i >= 0; i--)
            execute(pair[i], payload);
        break;
#ifdef IS_NV
    case RECORD_HIT:
    case RECORD_HIT_WITH_INDEX:
    case RECORD_HIT_OF_NO_INSTANCE:
        record_again(object);
        break;
#else
    case FUSE_EXECUTION:
        reorder_execute(object, payload, mode, 4);
        return;
    case FUSE_ALL:
        return;
    case EXECUTE_MISS_INDEX:
        set_index(object, CALL.miss);
        break;
    case LOG_VERTICES:
        for (uint i = 0; i < 3; i++)
            put(get_vertices(object)[i]);
        return;
#endif
    }
    execute(object, payload);
    if (mode == COUNT_LEVELS)
        put(payload);
}
#endif
