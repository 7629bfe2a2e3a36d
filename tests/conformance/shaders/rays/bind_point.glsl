#version 460
// Logs one word, with a byte from each kind of bound state.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
#include "log.h"

layout(set = 0, binding = 0) buffer Output { Log log; };
layout(set = 0, binding = 1) readonly buffer Dynamic { uint dynamic; };
layout(set = 1, binding = 0) uniform accelerationStructureEXT tlas;
layout(set = 1, binding = 1) readonly buffer Pushed { uint pushed; };

#if defined(STATE_RGEN) || defined(LOW_COMP)
layout(push_constant) uniform Constants { layout(offset = 4) uint constant; };
#elif defined(HIGH_COMP)
layout(push_constant) uniform Constants { layout(offset = 20) uint constant; };
#endif

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, tlas, gl_RayFlagsOpaqueEXT, 0xFF, vec3(0, 0, 10), 0.0, vec3(0, 0, -1), 100.0);
    rayQueryProceedEXT(query);
    uint triangle = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    log.words[atomicAdd(log.count, 1)] = (dynamic << 24) | (triangle << 16) | (pushed << 8) | constant;
}
