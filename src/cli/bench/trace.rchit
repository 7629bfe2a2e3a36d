#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require

#include "ray.h"

layout(location = 0) rayPayloadInEXT hit found;
hitAttributeEXT vec2 barycentrics;

void main()
{
    found = hit(gl_HitTEXT, barycentrics.x, barycentrics.y, gl_PrimitiveID, gl_GeometryIndexEXT, gl_InstanceID,
                gl_InstanceCustomIndexEXT, uint(gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT));
}
