// See find_regions.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 64
#include "build/find_regions.glsl"
#include "build/destination.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    find_regions();
    if (THREAD == 0u)
        drop_unopened_tlas();
}
