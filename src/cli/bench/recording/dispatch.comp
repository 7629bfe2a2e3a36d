#version 460
#extension GL_GOOGLE_include_directive : require
#include "bindings.glsl"

shared vec4 sum;

void main()
{
    sum = position + offsets[index];
}
