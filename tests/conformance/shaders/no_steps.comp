// Each ray's query first ends several times without a step. The null address is the same in every lane, and lavapipe 26
// may load from such an address in a branch that no lane takes.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 64) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

// The test makes it so.
#define NULL_TLAS accelerationStructureEXT(uvec2(rays[0].terminate_at))

bool misses(rayQueryEXT query)
{
    return !rayQueryProceedEXT(query) &&
           rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, NULL_TLAS, 0, 0xFF, vec3(0), 0.0, vec3(1), 1.0);
    bool all_miss = misses(query);

    rayQueryInitializeEXT(query, NULL_TLAS, 0, 0xFF, vec3(index), 0.0, vec3(1), 1.0);
    while (rayQueryProceedEXT(query))
        all_miss = false;

    start(query, scene, rays[0]);
    rayQueryTerminateEXT(query);
    all_miss = misses(query) && all_miss;
    if (index >= rays.length())
        return;

    Report report = empty_report();
    start(query, scene, rays[index]);
    while (all_miss && rayQueryProceedEXT(query))
        consider(query, rays[index], report);
    finish(query, index, report);
}
