// The commonest query: constant flags, and one call of Proceed with no loop.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 64) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= rays.length())
        return;
    Ray ray = rays[index];
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xFF, to_vec3(ray.origin), ray.t_min,
                          to_vec3(ray.direction), ray.t_max);
    rayQueryProceedEXT(query);
    finish(query, index, empty_report());
}
