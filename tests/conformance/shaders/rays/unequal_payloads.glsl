#version 460
// Shaders that declare less of the payload than their caller does, or more.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef UNEQUAL_RGEN
layout(location = 0) rayPayloadEXT uint payload[6];

void main()
{
    payload = uint[](1, 2, 3, 4, 5, 6);
    TRACE(0)
    for (uint i = 0; i < 6; i++)
        put(payload[i]);
}
#endif

#if defined(NONE_RMISS) || defined(NONE_RAHIT)
void main() { put(100); }
#endif

#ifdef FEWER_RMISS
layout(location = 0) rayPayloadInEXT uvec2 payload;
void main() { payload += 10; }
#endif

#ifdef MORE_RMISS
layout(location = 0) rayPayloadInEXT uint payload[8];

void main()
{
    for (uint i = 0; i < 8; i++)
        payload[i] = 20 + i;
}
#endif

// These two have a payload of their own, which is longer than what they declare of their caller's.
#if defined(FEWER_AND_TRACING_RMISS) || defined(NONE_AND_TRACING_RCHIT)
layout(location = 1) rayPayloadEXT uvec4 own;
#ifdef FEWER_AND_TRACING_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
#endif

void main()
{
    own = uvec4(70, 71, 72, 73);
    TRACE_UP(50, 2, 1);
    put(own.xyw);
#ifdef FEWER_AND_TRACING_RMISS
    payload += own.x;
#endif
}
#endif
