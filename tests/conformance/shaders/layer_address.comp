#version 460
// Each of three rays goes through a TLAS whose address is in the push constants.
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 1) in;
layout(push_constant) uniform Constants { uvec2 addresses[16]; };

void main()
{
    uint index = gl_WorkGroupID.x;
    Report report = empty_report();
    rayQueryEXT query;
    // The first and the last two, so that both ends of the push constants count.
    rayQueryInitializeEXT(query, accelerationStructureEXT(addresses[index == 0 ? 0 : 13 + index]), gl_RayFlagsOpaqueEXT,
                          0xFF, to_vec3(rays[index].origin), 0.0, to_vec3(rays[index].direction), 100.0);
    rayQueryProceedEXT(query);
    finish(query, index, report);
}
