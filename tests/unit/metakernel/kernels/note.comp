// Writes the other member of Cells, atomically.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(push_constant) uniform Arguments { Cells cells; };

void main()
{
    atomicMax(cells.note, 1);
}
