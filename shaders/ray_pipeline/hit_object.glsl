// Hit objects. A running shader has no use for what its ray has left in OWN and in the variables of trace.glsl, so
// those hold the hit object that an instruction works on. Its closest-hit or miss shader then starts as after a trace.
#ifndef COPPICE_HIT_OBJECT_GLSL
#define COPPICE_HIT_OBJECT_GLSL

#include "ray_pipeline/builtins.glsl"
#include "ray_pipeline/query_quads.glsl"

const uint OBJECT_EMPTY = 0u, OBJECT_MISS = 1u, OBJECT_HIT = 2u;

// The rest of that hit object.
uint object_kind, object_record_index;

bool object_is_empty() { return object_kind == OBJECT_EMPTY; }
bool object_is_miss() { return object_kind == OBJECT_MISS; }
bool object_is_hit() { return object_kind == OBJECT_HIT; }

// It passes to and from a shader's variable as these words.
uint hit_object[HIT_OBJECT_QUADS * 4u];
const uint FIRST_ATTRIBUTE = (QUERY_QUADS + 1u) * 4u;

uvec4 object_quad(const uint index)
{
    return uvec4(hit_object[index * 4u], hit_object[index * 4u + 1u], hit_object[index * 4u + 2u],
                 hit_object[index * 4u + 3u]);
}

void set_object_quad(const uint index, const uvec4 quad)
{
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        hit_object[index * 4u + i] = quad[i];
}

void set_ray_and_hit(const Ray ray, const uint flags, const uint mask, const CoppiceHit hit)
{
    coppice_set_world(OWN, 0u, ray.tlas, ray.origin, ray.direction);
    coppice_queries[OWN].tmin = ray.tmin;
    coppice_set_committed(OWN, hit);
    coppice_queries[OWN].tmax = ray.tmax;
    ray_flags = flags;
    set_narrow_operands(mask, 0u, 0u, 0u);
}

void pack_hit_object()
{
    coppice_queries[OWN].flags = ray_flags;
    coppice_stacks[OWN][COPPICE_DEPTH_AND_MASK].y = cull_mask();
    [[unroll]] for (uint i = 0u; i < QUERY_QUADS; i++)
        set_object_quad(i, coppice_query_quad(OWN, i));
    set_object_quad(QUERY_QUADS, uvec4(object_kind, object_record_index, hit_kind, 0u));
    [[unroll]] for (uint i = 0u; i < attribute_words; i++)
        hit_object[FIRST_ATTRIBUTE + i] = attributes[i];
}

// The inverse of coppice_query_quad.
void unpack_query()
{
    const vec4 start = uintBitsToFloat(object_quad(0u)), end = uintBitsToFloat(object_quad(1u));
    const uvec4 trace = object_quad(2u), hit = object_quad(3u), leaf = object_quad(4u);
    set_ray_and_hit(Ray(trace.xy, start.xyz, start.w, end.xyz, end.w), trace.z, trace.w,
                    CoppiceHit(end.w, uintBitsToFloat(leaf.xy), hit.x, hit.y, hit.z, leaf.z, hit.w));
}

void unpack_hit_object()
{
    unpack_query();
    object_kind = object_quad(QUERY_QUADS).x;
    object_record_index = object_quad(QUERY_QUADS).y;
    hit_kind = object_quad(QUERY_QUADS).z;
    [[unroll]] for (uint i = 0u; i < attribute_words; i++)
        attributes[i] = hit_object[FIRST_ATTRIBUTE + i];
}

// OpHitObjectTraceRayEXT is these two, around request_trace.
void defer_shader() { defers_shader = true; }

void record_trace()
{
    object_kind = coppice_query_type(OWN, true) != 0u ? OBJECT_HIT : OBJECT_MISS;
    object_record_index = object_is_hit() ? hit_record_index(true) : miss_index();
}

void record_miss(const uint flags, const uint index, const vec3 origin, const float tmin, const vec3 direction,
                 const float tmax)
{
    set_ray_and_hit(Ray(uvec2(0u), origin, tmin, direction, tmax), flags, 0xffu, COPPICE_NO_HIT);
    object_kind = OBJECT_MISS;
    object_record_index = index;
    hit_kind = 0u;
    [[unroll]] for (uint i = 0u; i < attribute_words; i++)
        attributes[i] = 0u;
}

void record_miss_without_flags(const uint index, const vec3 origin, const float tmin, const vec3 direction,
                               const float tmax)
{
    record_miss(0u, index, origin, tmin, direction, tmax);
}

void record_empty()
{
    record_miss(0u, 0u, vec3(0.0), 0.0, vec3(0.0), 0.0);
    object_kind = OBJECT_EMPTY;
}

// The shader has set the attributes for these three, and for the first the query's quads.
void record_from_query(const uint index, const uint kind)
{
    unpack_query();
    object_kind = OBJECT_HIT;
    object_record_index = index;
    hit_kind = kind;
    const uint type = coppice_query_type(OWN, true);
    if (type == COPPICE_HIT_TRIANGLE)
        describe_triangle(true);
    if (type == 0u)
        record_empty();
}

// It is empty if there is no such instance.
void record_hit_with_index(const uvec2 tlas, const uint instance, const uint primitive, const uint geometry,
                           const uint kind, const uint index, const vec3 origin, const float tmin,
                           const vec3 direction, const float tmax)
{
    set_ray_and_hit(Ray(tlas, origin, tmin, direction, tmax), 0u, 0xffu,
                    CoppiceHit(tmax, vec2(0.0), HIT_RECORDED, primitive, geometry, 0u, instance));
    object_kind = OBJECT_HIT;
    object_record_index = index;
    hit_kind = kind;
    if (tlas == uvec2(0u) || instance >= CoppiceHeaderAt(tlas).header.primitive_count)
        record_empty();
}

void record_hit(const uvec2 tlas, const uint instance, const uint primitive, const uint geometry, const uint kind,
                const uint offset, const uint stride, const vec3 origin, const float tmin, const vec3 direction,
                const float tmax)
{
    record_hit_with_index(tlas, instance, primitive, geometry, kind, 0u, origin, tmin, direction, tmax);
    if (object_is_hit())
        object_record_index =
            (recorded_instance().binding_offset_and_flags & 0xffffffu) + (offset & 0xfu) + (stride & 0xfu) * geometry;
}

void set_record_index(const uint index) { object_record_index = index; }

void select_shader_of_hit_object()
{
    sbt_record = arguments.launch;
    const bool is_skipped = object_is_hit() && (ray_flags & RAY_SKIP_CLOSEST_HIT) != 0u;
    if (!object_is_empty() && !is_skipped && trace_depth <= max_recursion_depth)
        select_hit_or_miss(object_is_hit(), object_record_index);
}

vec3 get_world_ray_origin() { return world_ray_origin(true); }
vec3 get_world_ray_direction() { return world_ray_direction(true); }
float get_tmin() { return ray_tmin(true); }
float get_tmax() { return ray_tmax(true); }
uint get_ray_flags() { return ray_flags; }
float get_time() { return 0.0; } // without motion blur
uint get_record_index() { return object_record_index; }

uvec2 get_record_address()
{
    select_record(object_is_hit() ? HIT_TABLE : MISS_TABLE, object_record_index);
    return shader_record_address();
}

// Without a hit these load nothing, and give zeros and identity matrices.
mat4x3 get_object_to_world() { return object_is_hit() ? object_to_world(true) : mat4x3(1.0); }
mat4x3 get_world_to_object() { return object_is_hit() ? world_to_object(true) : mat4x3(1.0); }
vec3 get_object_ray_origin() { return object_is_hit() ? object_ray_origin(true) : world_ray_origin(true); }
vec3 get_object_ray_direction() { return object_is_hit() ? object_ray_direction(true) : world_ray_direction(true); }
uint get_instance_id() { return object_is_hit() ? instance_id(true) : 0u; }
uint get_custom_index() { return object_is_hit() ? instance_custom_index(true) : 0u; }
uint get_geometry_index() { return object_is_hit() ? geometry_index(true) : 0u; }
uint get_primitive_index() { return object_is_hit() ? primitive_id(true) : 0u; }
uint get_hit_kind() { return object_is_hit() ? hit_kind : 0u; }
vec3 get_vertex(const uint corner) { return object_is_hit() ? triangle_vertex(true, corner) : vec3(0.0); }

#endif
