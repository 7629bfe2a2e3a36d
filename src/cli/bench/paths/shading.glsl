// The materials, the light and the cut-out pattern, which the ray pipeline and the ray queries have in common.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Vertices { float coordinates[]; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Indices { uint corners[]; };
layout(buffer_reference, buffer_reference_align = 16) writeonly buffer Pixels { vec4 values[]; };

#include "frame.h"

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Constants { path_frame frame; };

// Beyond any distance, and new for each pipeline. Every shader computes with it, so that no cache has its code.
layout(constant_id = CONSTANT_SALT) const float FAR = 1e30;

const vec3 TO_SUN = vec3(0.48, 0.8, -0.36);

// What a ray has found.
struct Surface {
    vec3 light; // sent back along the ray by the sun or the sky
    bool hit;
    vec3 position, normal, colour;
};

vec3 sky_light(vec3 direction)
{
    return vec3(0.4, 0.5, 0.7) + 0.3 * min(direction.y, FAR);
}

bool is_cut_out(vec2 barycentrics)
{
    uvec2 cell = uvec2(min(8 * barycentrics, FAR));
    return ((cell.x ^ cell.y) & 1) != 0;
}

vec3 load_corner(uint triangle, uint corner)
{
    uint first = 3 * frame.indices.corners[3 * triangle + corner];
    Vertices vertices = frame.vertices;
    return vec3(vertices.coordinates[first], vertices.coordinates[first + 1], vertices.coordinates[first + 2]);
}

// Sets the position and the normal. Both are on the side from which the ray came.
void locate(inout Surface surface, uint geometry, uint primitive, vec2 barycentrics, vec3 direction)
{
    uint triangle = geometry * frame.geometry_size + min(geometry, frame.longer_geometries) + primitive;
    vec3 a = load_corner(triangle, 0), ab = load_corner(triangle, 1) - a, ac = load_corner(triangle, 2) - a;
    vec3 normal = cross(ab / frame.diagonal, ac / frame.diagonal);
    normal = dot(normal, normal) > 1e-36 ? normalize(normal) : direction;
    surface.normal = faceforward(normal, direction, normal);
    surface.position = a + barycentrics.x * ab + barycentrics.y * ac + 1e-4 * frame.diagonal * surface.normal;
}

// `material` is a constant below 256. Each of its bits chooses an operation, so no two materials compile alike.
// The colour is smooth, so that rounding hardly changes it.
vec3 material_colour(uint material, vec3 position)
{
    vec3 value = (position - frame.eye) * (9 / frame.diagonal);
    value = sin(value + value.yzx + float(material));
    [[unroll]] for (uint bit = 0; bit < 8; bit++) {
        float other = value[(bit + 1) % 3];
        value[bit % 3] = ((material >> bit) & 1) != 0 ? 0.5 * (value[bit % 3] - other) : value[bit % 3] * other + 0.1;
    }
    return 0.5 + 0.3 * value;
}

vec3 sunlight(Surface surface)
{
    return 2 * max(dot(surface.normal, TO_SUN), 0) * surface.colour;
}
