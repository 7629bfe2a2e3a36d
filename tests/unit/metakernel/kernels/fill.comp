// Writes Cells.values.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(push_constant) uniform Arguments { Cells cells; uint count; uint value; };

void main()
{
    uint end = min(count, (gl_WorkGroupID.x + 1) * TILE);
    for (uint i = gl_WorkGroupID.x * TILE + gl_LocalInvocationIndex; i < end; i += gl_WorkGroupSize.x)
        cells.values[i] = value;
}
