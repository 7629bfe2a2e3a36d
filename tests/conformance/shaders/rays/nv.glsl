#version 460
// Shaders of the extension that came before VK_KHR_ray_tracing_pipeline. In SPIR-V 1.0 their buffers are BufferBlocks.
#extension GL_NV_ray_tracing : require
#extension GL_GOOGLE_include_directive : require
#include "log.h"

layout(binding = 0) uniform accelerationStructureNV tlas;
layout(binding = 1) buffer Logs { Log logs[]; };
layout(binding = 2) readonly buffer Calls { TraceCall calls[]; };
layout(shaderRecordNV) buffer Record { uint record; };

#define CALL calls[gl_LaunchIDNV.x]

void put(uint word) { logs[gl_LaunchIDNV.x].words[logs[gl_LaunchIDNV.x].count++] = word; }

#define TRACE(x, group, location) traceNV(tlas, 0, 0xFF, group, 0, 1, vec3(x, 0, 0), 0.0, vec3(0, 0, 1), 100.0, location)

#ifdef NV_RGEN
layout(location = 0) rayPayloadNV uint untouched;
layout(location = 3) rayPayloadNV uint payload;
layout(location = 3) callableDataNV uint data;

void main()
{
    untouched = 7;
    payload = 100;
    TRACE(CALL.origin.x, CALL.sbt_offset, 3);
    data = payload;
    executeCallableNV(5, 3);
    put(data);
    put(untouched);
}
#endif

#ifdef NV_RMISS
layout(location = 0) rayPayloadInNV uint payload;
void main() { payload += record; }
#endif

#ifdef NV_RCALL
layout(location = 0) callableDataInNV uint data;
void main() { data *= 2; }
#endif

#ifdef NV_RINT
void main() { reportIntersectionNV(1.5, 0); }
#endif

#ifdef READS_HIT_T_RINT
// The test changes the built-in to HitTNV, which GLSL has only in hit shaders.
void main()
{
    reportIntersectionNV(gl_RayTmaxNV / 40, 0);
    reportIntersectionNV(gl_RayTmaxNV / 2 + 0.05, 0);
}
#endif

#ifdef NV_RAHIT
layout(location = 0) rayPayloadInNV uint payload;

// The argument is the first primitive to accept, or more to end the ray. Neither instruction ends its block.
void judge()
{
    if (CALL.argument > 10)
        terminateRayNV();
    if (gl_PrimitiveID < CALL.argument) {
        ignoreIntersectionNV();
        put(666);
    }
}

void main()
{
    judge();
    if (gl_PrimitiveID < CALL.argument)
        put(666);
}
#endif

#ifdef NV_RCHIT
layout(location = 0) rayPayloadInNV uint payload;
void main() { payload += uint(10 * gl_HitTNV + 0.5); }
#endif

#ifdef PASSES_ON_RCHIT
layout(location = 2) rayPayloadInNV uint payload;
void main() { TRACE(50, 0, 2); }
#endif

// These two are as spirv-opt leaves a shader that never touches its payload at location 2.
#ifdef LOST_INCOMING_RCHIT
layout(location = 1) rayPayloadNV uint other;

void main()
{
    other = 5;
    TRACE(50, 0, 1);
    TRACE(50, 0, 2);
    TRACE(50, 0, 1);
}
#endif

#ifdef LOST_OUTGOING_RCHIT
layout(location = 0) rayPayloadInNV uint payload;

void main()
{
    TRACE(50, 0, 2);
    payload += 3;
}
#endif

#ifdef NO_LOCATION_RCHIT
layout(location = 1) rayPayloadInNV uint payload;
rayPayloadNV uint other;

void main()
{
    other = 5;
    TRACE(50, 0, 0);
    payload += other;
}
#endif
