#version 460
// A closest-hit shader that casts a shadow ray, by flags that look constant. With an argument, they are not.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef SHADOWS_RGEN
layout(location = 0) rayPayloadEXT uint level;

void main()
{
    level = 1;
    TRACE(0)
    put(level);
}
#else
layout(location = 0) rayPayloadInEXT uint level;
#endif

#ifdef SHADOWS_RMISS
void main() { level = 0; }
#endif

#ifdef SHADOWS_RCHIT
layout(location = 1) rayPayloadEXT uint next;

void allow_shading(inout uint flags)
{
    if (argument() != 0 && level == 1)
        flags = gl_RayFlagsOpaqueEXT;
}

void main()
{
    uint flags = gl_RayFlagsOpaqueEXT | gl_RayFlagsSkipClosestHitShaderEXT | gl_RayFlagsTerminateOnFirstHitEXT;
    allow_shading(flags);
    uint kept = 100 * level + gl_PrimitiveID;
    next = level + 1;
    traceRayEXT(tlas, flags, 0xFF, 2, 0, 1, gl_WorldRayOriginEXT, gl_HitTEXT + 0.5, gl_WorldRayDirectionEXT, 100.0, 1);
    put(kept);
    put(next);
    level *= 10;
}
#endif
