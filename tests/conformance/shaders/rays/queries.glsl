#version 460
// Ray queries in each stage, through a stack of triangles at z = 1, 2, 3 and so on.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#define START(query, flags, t_min) rayQueryInitializeEXT(query, tlas, flags, 0xFF, vec3(0), t_min, vec3(0, 0, 1), 100.0)

// Logs the index of the first triangle beyond z = first + 0.5, which is `first`.
void put_query(uint first)
{
    rayQueryEXT query;
    START(query, gl_RayFlagsOpaqueEXT, first + 0.5);
    while (rayQueryProceedEXT(query)) {}
    put(rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
}

#ifdef QUERIES_RGEN
layout(location = 0) rayPayloadEXT uint level;
layout(location = 0) callableDataEXT uint data;

void main()
{
    level = 0;
    TRACE(0)
    executeCallableEXT(4, 0);
    put_query(0);
}
#endif

#ifdef QUERIES_RINT
void main()
{
    put_query(1);
    reportIntersectionEXT(1.0, 0);
}
#endif

#ifdef QUERIES_RAHIT
layout(location = 0) rayPayloadInEXT uint level;
void main() { put_query(2); }
#endif

#ifdef QUERIES_RMISS
layout(location = 0) rayPayloadInEXT uint level;
void main() { put_query(3); }
#endif

#ifdef QUERIES_RCALL
layout(location = 0) callableDataInEXT uint data;
void main() { put_query(4); }
#endif

#ifdef QUERIES_RCHIT
layout(location = 0) rayPayloadInEXT uint level;
layout(location = 1) rayPayloadEXT uint next;

// Recurses while its query stands at the first candidate, and logs the set of all candidates.
void main()
{
    uint seen = 0;
    rayQueryEXT query;
    START(query, gl_RayFlagsNoOpaqueEXT, level + 0.5);
    while (rayQueryProceedEXT(query)) {
        next = level + 1;
        if (seen == 0 && level < argument())
            TRACE_UP(0, 2, 1);
        seen |= 1u << rayQueryGetIntersectionPrimitiveIndexEXT(query, false);
    }
    put(seen);
}
#endif
