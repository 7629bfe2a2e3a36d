// Adds to each pixel the nodes and the leaves that one camera ray is tested against. A ray query cannot tell
// that, so this calls the traversal itself, as an engine without the layer would.
#version 460
#extension GL_GOOGLE_include_directive : require

vec3 steps = vec3(0);
#define COPPICE_ON_STEP(is_leaf) steps[int(is_leaf)]++
#include "trace/query.glsl"

#include "camera.glsl"

void main()
{
    uint index;
    vec3 direction;
    if (!camera_ray(index, direction))
        return;
    coppice_query_initialize(0, constants.tlas, COPPICE_RAY_OPAQUE, 0xff, constants.view.eye, RAY_EPSILON,
                             direction, T_MAX);
    coppice_query_proceed(0);
    constants.pixels.at[index].radiance += steps;
    constants.pixels.at[index].rays++;
}
