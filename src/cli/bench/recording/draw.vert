#version 460
#extension GL_GOOGLE_include_directive : require
#include "bindings.glsl"

void main()
{
    gl_Position = position + offsets[index];
}
