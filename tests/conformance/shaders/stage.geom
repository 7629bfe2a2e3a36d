#version 460
#extension GL_GOOGLE_include_directive : require
#include "stage.glsl"

layout(points) in;
layout(triangle_strip, max_vertices = 3) out;

void main()
{
    trace_at(gl_in[0].gl_Position);
}
