#version 460
// An intersection shader that reports a hit at each distance of the push constants, with its index as the kind.
// The argument's low half has the kinds that the any-hit shader ignores, and its high half those that terminate.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// All the 32 bytes that every device has.
struct Attributes {
    vec3 vector;
    uint kind;
    int rest[4];
};
#if !defined(REPORT_RGEN) && !defined(REPORT_RMISS)
hitAttributeEXT Attributes attributes;
#endif

#ifdef REPORT_RINT
layout(push_constant) uniform Constants {
    uint count;
    float distances[15];
};

bool report(uint kind)
{
    attributes = Attributes(vec3(kind, 1, 2), kind, int[](3, 4, 5, -int(kind)));
    return reportIntersectionEXT(distances[kind], kind);
}

void main()
{
    for (uint kind = 0; kind < count; kind++) {
        put(report(kind));
        put(gl_RayTmaxEXT);
    }
}
#endif

#ifdef REPORT_RGEN
layout(location = 0) rayPayloadEXT uint payload;
void main() { TRACE(0) }
#endif

#ifdef REPORT_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
void main() {}
#endif

#if defined(REPORT_RAHIT) || defined(REPORT_RCHIT)
layout(location = 0) rayPayloadInEXT uint payload;

void main()
{
    put(gl_HitTEXT);
    put(uvec3(gl_HitKindEXT, attributes.kind, attributes.rest[3]));
    put(attributes.vector);
#ifdef REPORT_RAHIT
    if (((argument() >> gl_HitKindEXT) & 1) != 0)
        ignoreIntersectionEXT;
    if (((argument() >> (16 + gl_HitKindEXT)) & 1) != 0)
        terminateRayEXT;
#endif
}
#endif
