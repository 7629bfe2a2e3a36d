#version 460
#extension GL_GOOGLE_include_directive : require
#include "stage.glsl"

layout(triangles) in;

void main()
{
    gl_Position = gl_in[0].gl_Position;
    if (gl_TessCoord.x > 0.5)
        trace_at(gl_in[0].gl_Position);
}
