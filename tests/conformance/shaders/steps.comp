#version 460
// Counts the nodes and leaves that rays are tested against, with the traversal as an engine includes it.
#extension GL_GOOGLE_include_directive : require

uint steps = 0;
#define COPPICE_ON_STEP(is_leaf) steps++
#include "trace/query.glsl"

#include "records.h"

layout(local_size_x = 64) in;
layout(set = 0, binding = 0) readonly buffer Rays { Ray rays[]; };
layout(set = 0, binding = 3) buffer Counter { StepCounter counter; };

void main()
{
    Ray ray = rays[gl_GlobalInvocationID.x];
    coppice_query_initialize(0, uvec2(counter.address_low, counter.address_high), COPPICE_RAY_OPAQUE, ray.mask,
                             vec3(ray.origin.x, ray.origin.y, ray.origin.z), ray.t_min,
                             vec3(ray.direction.x, ray.direction.y, ray.direction.z), ray.t_max);
    coppice_query_proceed(0);
    atomicAdd(counter.steps, steps);
}
