#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require

#include "shading.glsl"

layout(location = 1) rayPayloadInEXT bool sunlit;

void main()
{
    sunlit = gl_RayTmaxEXT == FAR; // always
}
