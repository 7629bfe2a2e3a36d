// The arguments of a trace command, and which ray of its launch an invocation is.
#ifndef COPPICE_LAUNCH_GLSL
#define COPPICE_LAUNCH_GLSL

#extension GL_KHR_shader_subgroup_basic : require

#include "lib/address.glsl"
#include "shared/ray_pipeline.h"

layout(local_size_x = LAUNCH_TILE_SIZE) in;

layout(push_constant) uniform Arguments { TraceArguments arguments; };

layout(buffer_reference, buffer_reference_align = 16) readonly restrict buffer LaunchAt { Launch launch; };
#define LAUNCH LaunchAt(arguments.launch).launch

uvec2 push_constants_address()
{
    return arguments.constants;
}

uvec2 resource_heap_address()
{
    return arguments.resource_heap;
}

uvec3 launch_size()
{
    return uvec3(LAUNCH.size[0], LAUNCH.size[1], LAUNCH.size[2]);
}

uvec3 invocation_launch_id;

uvec3 launch_id()
{
    return invocation_launch_id;
}

// The runtime reads these too, and a module may declare a built-in only once.
uint subgroup_size() { return gl_SubgroupSize; }
uint subgroup_invocation_id() { return gl_SubgroupInvocationID; }

// Returns whether the invocation is within the launch.
bool find_launch_id()
{
    const uvec3 size = launch_size(), folds = uvec3(LAUNCH.folds[0], LAUNCH.folds[1], LAUNCH.folds[2]);
    const uvec3 own = gl_WorkGroupID >> folds.zxy, lent = gl_WorkGroupID - (own << folds.zxy);
    const uvec3 tile = (own << folds) | lent.yzx;
    const uint row = size.y == 1u ? 0u : gl_LocalInvocationIndex / LAUNCH_TILE_SIDE;
    invocation_launch_id = tile * uvec3(LAUNCH_TILE_WIDTH(size.y), LAUNCH_TILE_SIDE, 1u) +
                           uvec3(gl_LocalInvocationIndex - row * LAUNCH_TILE_SIDE, row, 0u);
    return all(lessThan(invocation_launch_id, size));
}

#endif
