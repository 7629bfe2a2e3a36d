// The descriptors of support/launch.h, and writing to the log.
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
#include "log.h"

layout(binding = 0) uniform accelerationStructureEXT tlas;
layout(binding = 1) buffer Logs { Log logs[]; };
layout(binding = 2) readonly buffer Calls { TraceCall calls[]; };

uint launch_index()
{
#ifdef IS_COMP_STAGE
    return gl_GlobalInvocationID.x;
#else
    return (gl_LaunchIDEXT.z * gl_LaunchSizeEXT.y + gl_LaunchIDEXT.y) * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x;
#endif
}

uint argument() { return calls[launch_index()].argument; }
vec3 to_vec3(Vec v) { return vec3(v.x, v.y, v.z); }

void put(uint word)
{
    logs[launch_index()].words[min(atomicAdd(logs[launch_index()].count, 1u), LOG_CAPACITY - 1u)] = word;
}

void put(int value) { put(uint(value)); }
void put(bool value) { put(uint(value)); }
void put(float value) { put(floatBitsToUint(value)); }
void put(vec3 v) { put(v.x); put(v.y); put(v.z); }
void put(uvec3 v) { put(v.x); put(v.y); put(v.z); }

// Traces this invocation's ray. These are macros because a payload's location must be a constant.
#define TRACE_IN(structure, location)                                                                        \
    {                                                                                                        \
        TraceCall call = calls[launch_index()];                                                              \
        traceRayEXT(structure, call.flags, call.mask, call.sbt_offset, call.sbt_stride, call.miss,           \
                    to_vec3(call.origin), call.t_min, to_vec3(call.direction), call.t_max, location);        \
    }
#define TRACE(location) TRACE_IN(tlas, location)

// Traces an opaque ray from the plane z = 0 along +z. `group` is the index of its hit group and miss shader.
#define TRACE_UP(x, group, location)                                                                         \
    traceRayEXT(tlas, gl_RayFlagsOpaqueEXT, 0xFF, group, 0, group, vec3(x, 0, 0), 0.0, vec3(0, 0, 1), 100.0, location)
