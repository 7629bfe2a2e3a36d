#version 460
// Ray i goes through TLAS i of a fixed array.
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 1) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scenes[3];

void main()
{
    trace(scenes[gl_WorkGroupID.x], gl_WorkGroupID.x);
}
