// An invocation starts many rays, in an array of queries, and then takes each a candidate further in turn.
#version 460
#extension GL_GOOGLE_include_directive : require
#define QUERY_COUNT 48
#include "query.glsl"

layout(local_size_x = 32) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

uvec2 lists[QUERY_COUNT]; // the count and the last of each query's candidates
bool more[QUERY_COUNT];

void main()
{
    uint first = QUERY_COUNT * gl_GlobalInvocationID.x;
    if (first + QUERY_COUNT > rays.length())
        return;
    for (uint i = 0; i < QUERY_COUNT; i++) {
        start(i, scene, rays[first + i]);
        lists[i] = uvec2(0);
        more[i] = true;
    }
    for (uint i = 0, left = QUERY_COUNT; left > 0; i = (i + 1) % QUERY_COUNT) {
        if (!more[i])
            continue;
        Report report = Report(empty_report().committed, lists[i].x, lists[i].y);
        more[i] = rayQueryProceedEXT(queries[i]);
        if (more[i]) {
            consider(i, rays[first + i], report);
            lists[i] = uvec2(report.candidate_count, report.last_candidate);
        } else {
            finish(i, first + i, report);
            left--;
        }
    }
}
