#version 460
// These are linked into one module. Three of its entry points are named "main".
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef MAIN_RGEN
layout(location = 0) rayPayloadEXT uint payload;

void main()
{
    TRACE(0)
    put(payload);
}
#endif

#ifdef MAIN_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
void main() { payload = 11; }
#endif

#ifdef OTHER_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
void main() { payload = 22; }
#endif

#ifdef MAIN_COMP
layout(local_size_x = 1) in;

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, tlas, gl_RayFlagsOpaqueEXT, 0xFF, vec3(0), 1.5, vec3(0, 0, 1), 100.0);
    rayQueryProceedEXT(query);
    put(33 + rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
}
#endif
