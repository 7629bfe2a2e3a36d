#version 460
#extension GL_GOOGLE_include_directive : require
#include "stage.glsl"

layout(vertices = 1) out;

void main()
{
    gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
    gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0);
    gl_TessLevelInner = float[](1.0, 1.0);
    trace_at(gl_in[0].gl_Position);
}
