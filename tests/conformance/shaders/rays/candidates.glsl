#version 460
// Reports on a ray through triangles as query.glsl does. A hit record holds its own index.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "../records.h"

layout(set = 0, binding = 0) readonly buffer Rays { Ray rays[]; };
layout(set = 0, binding = 1) writeonly buffer Reports { Report reports[]; };
layout(set = 0, binding = 2) buffer Candidates { uint candidate_total; Candidate candidates[]; };
layout(set = 1, binding = 0) uniform accelerationStructureEXT tlas;

#ifdef CANDIDATES_RGEN
layout(location = 0) rayPayloadEXT Report report;

vec3 to_vec3(Vec v) { return vec3(v.x, v.y, v.z); }

void main()
{
    Ray ray = rays[gl_LaunchIDEXT.x];
    report = Report(Hit(~0u, 0, 0, 0, 0, 0, 0.0, 0.0, 0.0, 0), 0, 0);
    traceRayEXT(tlas, ray.flags, ray.mask, 0, 0, 1, to_vec3(ray.origin), ray.t_min, to_vec3(ray.direction), ray.t_max, 0);
    reports[gl_LaunchIDEXT.x] = report;
}
#else
layout(location = 0) rayPayloadInEXT Report report;
#endif

#ifdef CANDIDATES_RMISS
void main() { report.committed.kind = HIT_NONE; }
#endif

#if defined(CANDIDATES_RAHIT) || defined(CANDIDATES_RCHIT)
layout(shaderRecordEXT) buffer Record { uint record; };
// Programs often declare one component too many.
hitAttributeEXT vec3 barycentrics;

Hit this_hit()
{
    return Hit(HIT_TRIANGLE, gl_InstanceID, gl_InstanceCustomIndexEXT, record, gl_GeometryIndexEXT, gl_PrimitiveID,
               gl_HitTEXT, barycentrics.x, barycentrics.y, uint(gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT));
}
#endif

#ifdef CANDIDATES_RCHIT
void main() { report.committed = this_hit(); }
#endif

#ifdef CANDIDATES_RAHIT
void main()
{
    uint accepted = (rays[gl_LaunchIDEXT.x].accept >> (gl_PrimitiveID % 32)) & 1;
    uint slot = atomicAdd(candidate_total, 1);
    if (slot < candidates.length())
        candidates[slot] = Candidate(this_hit(), accepted, report.last_candidate);
    report.last_candidate = slot;
    report.candidate_count++;
    if (accepted == 0)
        ignoreIntersectionEXT;
}
#endif
