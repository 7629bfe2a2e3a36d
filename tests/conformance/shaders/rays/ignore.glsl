#version 460
// An any-hit shader that ignores or terminates from within other constructs.
// The argument's bytes are the triangles to ignore, those to terminate at, and the construct.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Payload {
    uint entered, finished, last, closest;
};

#ifdef IGNORE_RGEN
layout(location = 0) rayPayloadEXT Payload payload;

void main()
{
    payload = Payload(0, 0, 0, 0);
    TRACE(0)
    put(uvec3(payload.entered, payload.finished, payload.last));
    put(payload.closest);
}
#else
layout(location = 0) rayPayloadInEXT Payload payload;
#endif

#ifdef IGNORE_RMISS
void main() {}
#endif

#ifdef IGNORE_RCHIT
void main() { payload.closest = 1u << gl_PrimitiveID; }
#endif

#ifdef IGNORE_RAHIT
uint decide(uint value)
{
    if ((argument() & payload.last) != 0)
        ignoreIntersectionEXT;
    if (((argument() >> 8) & payload.last) != 0)
        terminateRayEXT;
    payload.finished |= payload.last;
    return value + 1;
}

void in_a_loop(uint at)
{
    for (uint i = 0; i < 4; i++) {
        if (i == at)
            decide(i);
        if (i > at)
            payload.finished |= payload.last;
    }
}

void main()
{
    payload.last = 1u << gl_PrimitiveID;
    payload.entered |= payload.last;
    uint construct = argument() >> 16;
    switch (construct) {
    case 0:
        if ((argument() & payload.last) != 0)
            ignoreIntersectionEXT;
        if (((argument() >> 8) & payload.last) != 0)
            terminateRayEXT;
        break;
    case 1:
        for (uint i = 0; i <= construct; i++)
            in_a_loop(construct + i);
        break;
    case 2:
        for (uint i = 0; i < construct; i = decide(i))
            if (i > 0)
                payload.finished |= payload.last;
        break;
    default:
        while (decide(construct) < 6)
            construct++;
    }
    payload.finished |= payload.last;
}
#endif
