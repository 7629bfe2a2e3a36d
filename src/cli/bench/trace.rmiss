#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require

#include "ray.h"

layout(location = 0) rayPayloadInEXT hit found;

void main()
{
    found = MISS;
}
