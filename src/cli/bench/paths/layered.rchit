#version 460
// A material of the size that games have, for timing a pipeline's creation. Every layer computes with MATERIAL and
// FAR, so that no two specializations compile alike.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require

#include "shading.glsl"

layout(constant_id = CONSTANT_MATERIAL) const uint MATERIAL = 0;

layout(location = 0) rayPayloadInEXT Surface surface;
hitAttributeEXT vec2 barycentrics;

// A corner of the first triangle stands in for a texel.
#define LAYER(layer)                                                                                \
    {                                                                                               \
        float scale = float(16 * MATERIAL + layer) + 0.5;                                           \
        vec2 place = fract(scale * barycentrics + surface.position.xz);                             \
        vec3 texel = fract(load_corner(0, min(uint(3 * place.x), 2)) + place.y);                    \
        float weight = clamp(scale * dot(texel, surface.normal), 0, min(place.y, FAR));             \
        surface.colour = mix(surface.colour, texel * abs(sin(scale * surface.position)), weight);   \
    }
#define FOUR_LAYERS(first) LAYER(first) LAYER(first + 1) LAYER(first + 2) LAYER(first + 3)

void main()
{
    locate(surface, gl_GeometryIndexEXT, gl_PrimitiveID, barycentrics, gl_WorldRayDirectionEXT);
    surface.hit = true;
    surface.colour = vec3(0.5);
    FOUR_LAYERS(0) FOUR_LAYERS(4) FOUR_LAYERS(8) FOUR_LAYERS(12)
    surface.light = sunlight(surface);
}
