// The inputs and outputs that the ray query and the ray pipeline have in common.
#extension GL_EXT_buffer_reference : require

#include "ray.h"

layout(buffer_reference, buffer_reference_align = 16) readonly buffer Rays { vec4 halves[]; };
layout(buffer_reference, buffer_reference_align = 16) writeonly buffer Hits { uvec4 halves[]; };

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Constants {
    Rays rays;
    Hits hits;
};

// Both move 16 bytes at a time, so that memory traffic hides as little of the traversal as it can.
ray load_ray(uint index)
{
    vec4 first = rays.halves[2 * index], second = rays.halves[2 * index + 1];
    return ray(first.xyz, first.w, second.xyz, second.w);
}

void store_hit(uint index, hit found)
{
    hits.halves[2 * index] = uvec4(floatBitsToUint(vec3(found.t, found.u, found.v)), found.primitive);
    hits.halves[2 * index + 1] = uvec4(found.geometry, found.instance, found.custom_index, found.front_face);
}
