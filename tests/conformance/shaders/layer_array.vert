#version 460
// Ray i goes through TLAS i, in a draw of one point for each.
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(set = 1, binding = 0) uniform accelerationStructureEXT scenes[3];

void main()
{
    trace(scenes[gl_InstanceIndex], gl_InstanceIndex);
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1;
}
