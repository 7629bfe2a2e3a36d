// Each name of coppice/ray_query.glsl that docs/library.md lists, with its types. Nothing is ever taken out.
#version 460
#extension GL_GOOGLE_include_directive : require

// An engine's own.
#define QUERY 1
#define STACK 2

uint steps = 0u;
#define COPPICE_ON_STEP(is_leaf) steps += uint(is_leaf)
#define COPPICE_QUERY_COUNT 2
#include "coppice/ray_query.glsl"

// An array of no elements does not compile.
#define EXPECT(name, value) const uint name##_has_changed[name == value ? 1 : 0] = uint[](0u)
EXPECT(COPPICE_RAY_OPAQUE, 0x1u);
EXPECT(COPPICE_RAY_NO_OPAQUE, 0x2u);
EXPECT(COPPICE_RAY_FIRST_HIT, 0x4u);
EXPECT(COPPICE_RAY_CULL_BACK, 0x10u);
EXPECT(COPPICE_RAY_CULL_FRONT, 0x20u);
EXPECT(COPPICE_RAY_CULL_OPAQUE, 0x40u);
EXPECT(COPPICE_RAY_CULL_NO_OPAQUE, 0x80u);
EXPECT(COPPICE_RAY_SKIP_TRIANGLES, 0x100u);
EXPECT(COPPICE_RAY_SKIP_BOXES, 0x200u);

void main()
{
    const uint q = QUERY;
    coppice_query_initialize(q, uvec2(0u), 0u, 0xffu, vec3(0.0), 0.0, vec3(1.0), 1.0);
    coppice_query_confirm(q);
    coppice_query_generate(q, 0.5);
    coppice_query_terminate(q);

    bool booleans[] = bool[](coppice_query_proceed(q), coppice_query_front_face(q, true), coppice_query_candidate_box_opaque(q));
    uint integers[] = uint[](coppice_query_flags(q), coppice_query_type(q, true), coppice_query_instance(q, true),
                             coppice_query_custom_index(q, true), coppice_query_binding_offset(q, true),
                             coppice_query_geometry(q, true), coppice_query_primitive(q, true));
    float distances[] = float[](coppice_query_tmin(q), coppice_query_t(q, true));
    vec2 weights = coppice_query_barycentrics(q, true);
    vec3 points[] = vec3[](coppice_query_world_origin(q), coppice_query_world_direction(q), coppice_query_object_origin(q, true),
                           coppice_query_object_direction(q, true), coppice_query_vertex(q, true, 2u));
    mat4x3 transforms[] = mat4x3[](coppice_query_object_to_world(q, true), coppice_query_world_to_object(q, true));
}
