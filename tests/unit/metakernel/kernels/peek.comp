// Reads Cells.values, through a uvec2 and a function.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(push_constant) uniform Arguments { uvec2 cells; };

shared uint seen;

uint first(Cells at)
{
    return at.values[0];
}

void main()
{
    seen = first(Cells(cells));
}
