#version 460
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 64) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

void main()
{
    trace(scene, gl_GlobalInvocationID.x);
}
