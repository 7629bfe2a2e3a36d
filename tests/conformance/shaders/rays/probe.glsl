#version 460
// Each shader logs that it ran, and with which shader record.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Tells apart shaders that are made from one module.
layout(constant_id = 0) const uint TAG = 0;
layout(shaderRecordEXT) buffer Record { uint record; };

void ran(uint shader) { put(RAN(shader + TAG, record)); }

#ifdef PROBE_RGEN
layout(location = 0) rayPayloadEXT uint payload;
layout(location = 1) callableDataEXT uint data;

void main()
{
    if (argument() == PROBE_CALL)
        executeCallableEXT(calls[launch_index()].miss, 1);
    else if (argument() == PROBE_NULL_TLAS)
        TRACE_IN(accelerationStructureEXT(uvec2(0)), 0)
    else
        TRACE(0)
    ran(PROBE_RAYGEN);
}
#endif

#ifdef PROBE_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
void main() { ran(PROBE_MISS); }
#endif

#ifdef PROBE_RCHIT
layout(location = 0) rayPayloadInEXT uint payload;
void main() { ran(PROBE_CLOSEST_HIT); }
#endif

#ifdef PROBE_RAHIT
layout(location = 0) rayPayloadInEXT uint payload;
void main() { ran(PROBE_ANY_HIT); }
#endif

#ifdef PROBE_RINT
void main()
{
    ran(PROBE_INTERSECTION);
    reportIntersectionEXT(1.0, 0);
}
#endif

#ifdef PROBE_RCALL
layout(location = 1) callableDataInEXT uint data;
void main() { ran(PROBE_CALLABLE); }
#endif
