// Runs one of the test's rays and reports all that happens to it. Set 1 is left to the includer.
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require

#include "records.h"

layout(set = 0, binding = 0) readonly buffer Rays { Ray rays[]; };
layout(set = 0, binding = 1) writeonly buffer Reports { Report reports[]; };
layout(set = 0, binding = 2) buffer Candidates { uint candidate_total; Candidate candidates[]; };

// SPIR-V cannot pass an element of an array of queries, so with such an array the functions take its index.
#ifdef QUERY_COUNT
rayQueryEXT queries[QUERY_COUNT];
#define QUERY_PARAMETER uint which
#define query queries[which]
#else
#define QUERY_PARAMETER rayQueryEXT query
#endif

vec3 to_vec3(Vec v) { return vec3(v.x, v.y, v.z); }

// A macro, because `committed` must be a constant.
#define READ_HIT(committed, hit_kind, hit) { \
    hit = Hit(hit_kind, 0, 0, 0, 0, 0, 0.0, 0.0, 0.0, 0); \
    if (hit.kind != HIT_NONE) { \
        hit.instance = rayQueryGetIntersectionInstanceIdEXT(query, committed); \
        hit.custom_index = rayQueryGetIntersectionInstanceCustomIndexEXT(query, committed); \
        hit.sbt_offset = rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, committed); \
        hit.geometry = rayQueryGetIntersectionGeometryIndexEXT(query, committed); \
        hit.primitive = rayQueryGetIntersectionPrimitiveIndexEXT(query, committed); \
    } \
    if (hit.kind == HIT_TRIANGLE || (committed && hit.kind == HIT_AABB)) \
        hit.t = rayQueryGetIntersectionTEXT(query, committed); \
    if (hit.kind == HIT_TRIANGLE) { \
        vec2 barycentrics = rayQueryGetIntersectionBarycentricsEXT(query, committed); \
        hit.u = barycentrics.x; \
        hit.v = barycentrics.y; \
        hit.front_or_opaque = uint(rayQueryGetIntersectionFrontFaceEXT(query, committed)); \
    } \
}

void start(QUERY_PARAMETER, accelerationStructureEXT scene, Ray ray)
{
    rayQueryInitializeEXT(query, scene, ray.flags, ray.mask, to_vec3(ray.origin), ray.t_min,
                          to_vec3(ray.direction), ray.t_max);
}

// Decides on the present candidate as the ray asks, and adds it to the report.
void consider(QUERY_PARAMETER, Ray ray, inout Report report)
{
    bool triangle = rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT;
    Hit hit;
    READ_HIT(false, triangle ? HIT_TRIANGLE : HIT_AABB, hit);

    bool accepted = ((ray.accept >> (hit.primitive % 32)) & 1) != 0;
    if (triangle) {
        if (accepted)
            rayQueryConfirmIntersectionEXT(query);
    } else {
        bool missed = rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT;
        float limit = missed ? ray.t_max : rayQueryGetIntersectionTEXT(query, true);
        hit.front_or_opaque = uint(rayQueryGetIntersectionCandidateAABBOpaqueEXT(query));
        hit.t = ray.aabb_t * (1.0 + float(hit.primitive % 8) / 8.0);
        accepted = accepted && hit.t >= ray.t_min && hit.t <= limit;
        if (accepted)
            rayQueryGenerateIntersectionEXT(query, hit.t);
    }

    uint slot = atomicAdd(candidate_total, 1);
    if (slot < candidates.length())
        candidates[slot] = Candidate(hit, uint(accepted), report.last_candidate);
    report.last_candidate = slot;
    if (++report.candidate_count == ray.terminate_at)
        rayQueryTerminateEXT(query);
}

Report empty_report()
{
    return Report(Hit(HIT_NONE, 0, 0, 0, 0, 0, 0.0, 0.0, 0.0, 0), 0, 0);
}

void finish(QUERY_PARAMETER, uint index, Report report)
{
    READ_HIT(true, rayQueryGetIntersectionTypeEXT(query, true), report.committed);
    reports[index] = report;
}

#ifndef QUERY_COUNT
void trace(accelerationStructureEXT scene, uint index)
{
    if (index >= rays.length())
        return;
    Ray ray = rays[index];
    Report report = empty_report();
    rayQueryEXT query;
    start(query, scene, ray);
    while (rayQueryProceedEXT(query))
        consider(query, ray, report);
    finish(query, index, report);
}
#endif
