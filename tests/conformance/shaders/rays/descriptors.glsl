#version 460
// Logs one word, as support/descriptor_scene.h describes it, by a query or by a trace.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
#include "log.h"

layout(set = 0, binding = 0) buffer Output { Log log; };
layout(set = 1, binding = 0) uniform accelerationStructureEXT tlas;
layout(set = 1, binding = 1) uniform Value { uint value; };
layout(push_constant) uniform Constants { uint constant; };

const uint MISSED = 0xFFu;

void log_word(uint triangle_and_value)
{
    log.words[atomicAdd(log.count, 1)] = (triangle_and_value << 8) | constant;
}

#if defined(DESCRIPTORS_COMP)
void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, tlas, gl_RayFlagsOpaqueEXT, 0xFF, vec3(0, 0, 10), 0.0, vec3(0, 0, -1), 100.0);
    rayQueryProceedEXT(query);
    const bool hit = rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
    log_word(((hit ? rayQueryGetIntersectionPrimitiveIndexEXT(query, true) : MISSED) << 8) | value);
}
#elif defined(DESCRIPTORS_RGEN)
layout(location = 0) rayPayloadEXT uint payload;
void main()
{
    traceRayEXT(tlas, gl_RayFlagsOpaqueEXT, 0xFF, 2, 0, 1, vec3(0, 0, 10), 0.0, vec3(0, 0, -1), 100.0, 0);
    log_word(payload);
}
#elif defined(DESCRIPTORS_RMISS)
layout(location = 0) rayPayloadInEXT uint payload;
void main() { payload = (MISSED << 8) | value; }
#elif defined(DESCRIPTORS_RCHIT)
layout(location = 0) rayPayloadInEXT uint payload;
void main() { payload = (gl_PrimitiveID << 8) | value; }
#endif
