#version 460
// Compiled with its source and line numbers.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef DEBUGGED_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
layout(location = 1) callableDataEXT uint data;

void main()
{
    uint before = gl_IncomingRayFlagsEXT + 100;
    executeCallableEXT(2, 1);
    put(before + 1);
}
#endif
