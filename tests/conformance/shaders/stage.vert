#version 460
#extension GL_GOOGLE_include_directive : require
#include "stage.glsl"

void main()
{
    gl_Position = pixel_of(gl_VertexIndex);
    gl_PointSize = 1.0;
    trace_at(pixel_of(gl_VertexIndex));
}
