// Each invocation interleaves two rays. It first abandons another ray half way.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 32) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

void main()
{
    uint index = 2 * gl_GlobalInvocationID.x;
    if (index + 1 >= rays.length())
        return;
    Report first_report = empty_report(), second_report = empty_report();
    rayQueryEXT first, second;
    start(first, scene, rays[index + 1]);
    rayQueryProceedEXT(first);

    start(first, scene, rays[index]);
    start(second, scene, rays[index + 1]);
    for (bool first_more = true, second_more = true; first_more || second_more;) {
        first_more = first_more && rayQueryProceedEXT(first);
        second_more = second_more && rayQueryProceedEXT(second);
        if (first_more)
            consider(first, rays[index], first_report);
        if (second_more)
            consider(second, rays[index + 1], second_report);
    }
    finish(first, index, first_report);
    finish(second, index + 1, second_report);
}
