// Sends a ray along z from each pixel, and reports t with its derivatives, which come from helper invocations.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#include "stage.glsl"

layout(buffer_reference) readonly buffer FloatAt { float value; };
// The address of a 1.
layout(constant_id = 1) const uint one_low = 0;
layout(constant_id = 2) const uint one_high = 0;

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xFF, vec3(gl_FragCoord.xy, 0.0), 0.0,
                          vec3(0.0, 0.0, 1.0), 1000.0);
    rayQueryProceedEXT(query);
    Report report = empty_report();
    report.committed.kind = rayQueryGetIntersectionTypeEXT(query, true);
    float t = report.committed.kind == HIT_NONE ? 0.0 : rayQueryGetIntersectionTEXT(query, true);
    report.committed.t = t;
    report.committed.u = dFdxFine(t);
    report.committed.v = dFdyFine(t);
    // Whether the driver lets helper invocations read through an address at all.
    report.committed.front_or_opaque = uint(dFdxFine(FloatAt(uvec2(one_low, one_high)).value) == 0.0);
    reports[index_at(gl_FragCoord.xy)] = report;
}
