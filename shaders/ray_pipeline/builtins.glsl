// The built-in variables that depend on the ray. A shader reads those that it uses when it starts, as its own traces
// reuse the query. `committed` is true in closest-hit and miss shaders.
#ifndef COPPICE_BUILTINS_GLSL
#define COPPICE_BUILTINS_GLSL

#include "ray_pipeline/recorded_hit.glsl"

vec3 world_ray_origin(const bool committed) { return coppice_query_world_origin(OWN); }
vec3 world_ray_direction(const bool committed) { return coppice_query_world_direction(OWN); }
float ray_tmin(const bool committed) { return coppice_query_tmin(OWN); }
float ray_tmax(const bool committed) { return coppice_query_t(OWN, committed); }
uint incoming_ray_flags(const bool committed) { return ray_flags; }
uint incoming_cull_mask(const bool committed) { return cull_mask(); }

uint geometry_index(const bool committed) { return coppice_query_geometry(OWN, committed); }
uint primitive_id(const bool committed) { return coppice_query_primitive(OWN, committed); }
uint incoming_hit_kind(const bool committed) { return hit_kind; }

uint instance_id(const bool committed)
{
    return is_recorded(committed) ? recorded_instance_id() : coppice_query_instance(OWN, committed);
}

uint instance_custom_index(const bool committed)
{
    return is_recorded(committed) ? recorded_instance().custom_index_and_mask & 0xffffffu
                                  : coppice_query_custom_index(OWN, committed);
}

mat4x3 object_to_world(const bool committed)
{
    return is_recorded(committed) ? recorded_object_to_world() : coppice_query_object_to_world(OWN, committed);
}

mat4x3 world_to_object(const bool committed)
{
    return is_recorded(committed) ? recorded_world_to_object() : coppice_query_world_to_object(OWN, committed);
}

vec3 object_ray_origin(const bool committed)
{
    return world_to_object(committed) * vec4(world_ray_origin(committed), 1.0);
}

vec3 object_ray_direction(const bool committed)
{
    return world_to_object(committed) * vec4(world_ray_direction(committed), 0.0);
}

vec3 triangle_vertex(const bool committed, const uint corner)
{
    return is_recorded(committed) ? recorded_vertex(corner) : coppice_query_vertex(OWN, committed, corner);
}

#endif
