#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require

#include "shading.glsl"

layout(constant_id = CONSTANT_MATERIAL) const uint MATERIAL = 0;

layout(location = 0) rayPayloadInEXT Surface surface;
layout(location = 1) rayPayloadEXT bool sunlit;
hitAttributeEXT vec2 barycentrics;

void main()
{
    locate(surface, gl_GeometryIndexEXT, gl_PrimitiveID, barycentrics, gl_WorldRayDirectionEXT);
    surface.hit = true;
    surface.colour = material_colour(MATERIAL, surface.position);

    sunlit = false;
    traceRayEXT(scene, gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT, 0xff, 0, 1, 1,
                surface.position, 0, TO_SUN, FAR, 1);
    surface.light = sunlit ? sunlight(surface) : vec3(0);
}
