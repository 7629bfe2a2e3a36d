#version 460
// Ray i goes through TLAS i of a runtime array, all in one subgroup.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#include "query.glsl"

layout(local_size_x = 3) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scenes[];

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index < rays.length())
        trace(scenes[nonuniformEXT(index)], index);
}
