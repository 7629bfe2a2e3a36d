#version 460
// Structs of which other members are live at each call.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) callableDataEXT uint outgoing;

#ifdef MEMBERS_RGEN
struct Parts {
    uint first;
    uvec2 pair;
    uint last;
};

Parts global;

uint doubled(uint word)
{
    outgoing = word;
    executeCallableEXT(1, 0);
    return outgoing;
}

uint last_of(Parts parts) { return parts.last; }

// It sets one member before its call, one after, and half of the third.
void change(inout Parts parts)
{
    parts.first = global.first;
    parts.last = doubled(parts.pair.x);
    parts.pair.x = global.pair.y;
}

void main()
{
    const uint n = argument();
    Parts local = Parts(n, n + uvec2(1, 2), n + 3);
    global = Parts(n + 10, n + uvec2(11, 12), n + 13);
    put(doubled(1));
    put(last_of(local));
    change(local);
    const Parts copy = local;
    put(doubled(global.last));
    put(uvec3(copy.first, copy.pair));
    for (uint i = 0; i < 2; i++)
        global.first = doubled(global.first) + last_of(local);
    put(global.first);
}
#endif

#ifdef DOUBLING_RCALL
layout(location = 1) callableDataInEXT uint word;
void main() { word *= 2; }
#endif
