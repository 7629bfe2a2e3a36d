/* Works out the workgroups of a launch: in C for a direct trace, and in GLSL for an indirect one. */
#ifndef COPPICE_LAUNCH_GROUPS_H
#define COPPICE_LAUNCH_GROUPS_H

#include "shared/ray_pipeline.h"

#ifdef GL_core_profile
#define LAUNCH_FUNCTION
#else
#define LAUNCH_FUNCTION static inline
#endif

/* One with a size of 0 has no rays, whatever the others. */
LAUNCH_FUNCTION bool is_too_large(CoppiceU32 width, CoppiceU32 height, CoppiceU32 depth)
{
    return height != 0u && depth != 0u && width > MAX_LAUNCH_SIZE / depth / height;
}

/* Sets `folds` and `groups`. A launch that is empty or too large gets no groups. */
LAUNCH_FUNCTION Launch with_groups(Launch launch)
{
    const CoppiceU32 width = launch.size[0], height = launch.size[1], depth = launch.size[2];
    const bool has_rays = width * height * depth != 0u && !is_too_large(width, height, depth);
    launch.groups[0] = has_rays ? (width - 1u) / LAUNCH_TILE_WIDTH(height) + 1u : 0u;
    launch.groups[1] = has_rays ? (height - 1u) / LAUNCH_TILE_SIDE + 1u : 0u;
    launch.groups[2] = has_rays ? depth : 0u;
    for (CoppiceU32 axis = 0u; axis < 3u; axis++) {
        for (launch.folds[axis] = 0u; launch.groups[axis] > MAX_GROUP_COUNT; launch.folds[axis]++) {
            launch.groups[axis] = (launch.groups[axis] + 1u) / 2u;
            launch.groups[(axis + 1u) % 3u] *= 2u;
        }
    }
    return launch;
}

#endif
