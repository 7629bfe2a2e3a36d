#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require

#include "trace.glsl"

layout(local_size_x = BLOCK_SIDE * BLOCK_SIDE) in;

void main()
{
    uint index = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    ray shot = load_ray(index);

    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, shot.origin, shot.t_min, shot.direction,
                          shot.t_max);
    while (rayQueryProceedEXT(query)) {
    }

    hit found = MISS;
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT) {
        vec2 barycentrics = rayQueryGetIntersectionBarycentricsEXT(query, true);
        found = hit(rayQueryGetIntersectionTEXT(query, true), barycentrics.x, barycentrics.y,
                    rayQueryGetIntersectionPrimitiveIndexEXT(query, true),
                    rayQueryGetIntersectionGeometryIndexEXT(query, true),
                    rayQueryGetIntersectionInstanceIdEXT(query, true),
                    rayQueryGetIntersectionInstanceCustomIndexEXT(query, true),
                    uint(rayQueryGetIntersectionFrontFaceEXT(query, true)));
    }
    store_hit(index, found);
}
