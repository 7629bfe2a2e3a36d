#version 460
// Shaders that recurse to the depth in the argument, and log afterwards what they held before.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Payload {
    uint level, sum;
};

uint global = 7;

// Every third level is a miss.
#define TRACE_LEVEL(level, location) TRACE_UP((level) % 3 == 0 ? 50.0 + (level) : (level) / 128.0, (level) % 3 == 0 ? 1 : 2, location)

#ifdef TRACING_RGEN
layout(location = 0) rayPayloadEXT Payload payload;

void main()
{
    payload = Payload(1, 0);
    TRACE_LEVEL(1, 0);
    put(payload.sum);
}
#endif

#ifdef TRACING_RCHIT
layout(location = 0) rayPayloadInEXT Payload payload;
layout(location = 1) rayPayloadEXT Payload next;
hitAttributeEXT vec2 barycentrics;

void main()
{
    uint level = payload.level, locals[3];
    for (uint i = 0; i < 3; i++)
        locals[(level + i) % 3] = 100 * level + i;
    global += level;
    next = Payload(level + 1, 0);
    if (level < argument())
        TRACE_LEVEL(level + 1, 1);
    put(uvec3(payload.level, global, locals[argument() % 3]));
    put(gl_WorldRayOriginEXT.x);
    put(barycentrics.x);
    payload.sum = next.sum + level;
}
#endif

#ifdef TRACING_RMISS
layout(location = 0) rayPayloadInEXT Payload payload;

// Passes on the payload that it was given.
void main()
{
    uint level = payload.level++;
    global *= level;
    if (level < argument())
        TRACE_LEVEL(level + 1, 0);
    put(global);
    put(gl_WorldRayOriginEXT.x);
    payload.sum += level;
}
#endif

#ifdef CALLING_RGEN
layout(location = 0) callableDataEXT Payload data;

void main()
{
    data = Payload(1, 0);
    executeCallableEXT(1, 0);
    put(data.sum);
}
#endif

// Two shaders that call each other, from records 1 and 2.
#if defined(ODD_RCALL) || defined(EVEN_RCALL)
layout(location = 0) callableDataInEXT Payload data;
layout(location = 1) callableDataEXT Payload next;
layout(shaderRecordEXT) buffer Record { uint record; };

void main()
{
    uint level = data.level;
#ifdef ODD_RCALL
    global += level;
#else
    global *= level;
#endif
    next = Payload(level + 1, 0);
    if (level < argument())
        executeCallableEXT(3 - record, 1);
    put(uvec3(level, global, record));
    data.sum = next.sum + data.level;
}
#endif

#ifdef LONG_RCALL
layout(location = 0) callableDataInEXT Payload data;

void main()
{
    uint words[700];
    words[data.level] = 1;
    executeCallableEXT(1, 0);
    data.sum = words[data.sum];
}
#endif
