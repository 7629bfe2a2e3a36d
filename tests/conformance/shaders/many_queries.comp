// An invocation starts many rays, in an array of queries, and then takes each a candidate further in turn.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "query.glsl"

layout(local_size_x = 32) in;
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

const uint QUERIES = 48;
rayQueryEXT queries[QUERIES];
uvec2 lists[QUERIES]; // the count and the last of each query's candidates
bool more[QUERIES];

void main()
{
    uint first = QUERIES * gl_GlobalInvocationID.x;
    if (first + QUERIES > rays.length())
        return;
    for (uint i = 0; i < QUERIES; i++) {
        start(queries[i], scene, rays[first + i]);
        lists[i] = uvec2(0);
        more[i] = true;
    }
    for (uint i = 0, left = QUERIES; left > 0; i = (i + 1) % QUERIES) {
        if (!more[i])
            continue;
        Report report = Report(empty_report().committed, lists[i].x, lists[i].y);
        more[i] = rayQueryProceedEXT(queries[i]);
        if (more[i]) {
            consider(queries[i], rays[first + i], report);
            lists[i] = uvec2(report.candidate_count, report.last_candidate);
        } else {
            finish(queries[i], first + i, report);
            left--;
        }
    }
}
