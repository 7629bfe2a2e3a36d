#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require

#include "../ray.h"
#include "path.glsl"

layout(local_size_x = BLOCK_SIDE, local_size_y = BLOCK_SIDE) in;
layout(constant_id = CONSTANT_CUT_OUT) const bool CUT_OUT = false;
const uint OPACITY = CUT_OUT ? gl_RayFlagsNoneEXT : gl_RayFlagsOpaqueEXT;

// MATERIALS is defined when compiling: cases that specialization removed would still add to the time of creation.
// No case returns: Mesa would nest each in the one before, and lavapipe miscompiles more than 80 levels.
#define CASES_1(first) case first: colour = material_colour(first, position); break;
#define CASES_2(first) CASES_1(first) CASES_1(first + 1)
#define CASES_8(first) CASES_2(first) CASES_2(first + 2) CASES_2(first + 4) CASES_2(first + 6)
#define CASES_32(first) CASES_8(first) CASES_8(first + 8) CASES_8(first + 16) CASES_8(first + 24)
#define CASES_64(first) CASES_32(first) CASES_32(first + 32)

vec3 geometry_colour(uint geometry, vec3 position)
{
    vec3 colour = vec3(0);
    switch (int(geometry)) {
#if MATERIALS == 1
        CASES_1(0)
#elif MATERIALS == 8
        CASES_8(0)
#elif MATERIALS == 64
        CASES_64(0)
#elif MATERIALS == 256
        CASES_64(0) CASES_64(64) CASES_64(128) CASES_64(192)
#endif
    }
    return colour;
}

bool traverse(rayQueryEXT query, uint flags, vec3 origin, vec3 direction)
{
    rayQueryInitializeEXT(query, scene, OPACITY | flags, 0xff, origin, 0, direction, FAR);
    while (rayQueryProceedEXT(query))
        if (CUT_OUT && !is_cut_out(rayQueryGetIntersectionBarycentricsEXT(query, false)))
            rayQueryConfirmIntersectionEXT(query);
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

Surface find_surface(vec3 origin, vec3 direction)
{
    Surface surface;
    rayQueryEXT query, shadow;
    surface.hit = traverse(query, gl_RayFlagsNoneEXT, origin, direction);
    if (!surface.hit) {
        surface.light = sky_light(direction);
        return surface;
    }
    uint geometry = rayQueryGetIntersectionGeometryIndexEXT(query, true);
    locate(surface, geometry, rayQueryGetIntersectionPrimitiveIndexEXT(query, true),
           rayQueryGetIntersectionBarycentricsEXT(query, true), direction);
    surface.colour = geometry_colour(geometry, surface.position);

    bool sunlit = !traverse(shadow, gl_RayFlagsTerminateOnFirstHitEXT, surface.position, TO_SUN);
    surface.light = sunlit ? sunlight(surface) : vec3(0);
    return surface;
}

void main()
{
    trace_path(gl_GlobalInvocationID.xy);
}
