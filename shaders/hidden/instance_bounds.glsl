// The bounds of an updatable TLAS's visible instances, and of its hidden ones. The build moves a scaled copy of the
// hidden ones beside the visible, so that they get a subtree of their own and leave the others their Morton grid.
// They keep their order in space, which makes that a good BVH if an update shows them where they are.
#ifndef INSTANCE_BOUNDS_GLSL
#define INSTANCE_BOUNDS_GLSL

#include "build/record.glsl"
#include "lib/aabb.glsl"
#include "lib/structure.glsl"

layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer InstanceBoundsAt { uint any_hidden; };
// The low and the high corner of the visible instances, and then of the hidden.
layout(buffer_reference, buffer_reference_align = 16) buffer InstanceBoundsPartAt { vec4 corners[4]; };

// A build without them still needs an address: lavapipe also loads in branches not taken.
#define INSTANCE_BOUNDS coppice_add(build.totals, uvec2(build.instance_bounds_parts != 0u ? TOTALS_SIZE : 0u, 0u))
#define ANY_HIDDEN InstanceBoundsAt(INSTANCE_BOUNDS).any_hidden
#define INSTANCE_BOUNDS_PART(part) InstanceBoundsPartAt(coppice_block(INSTANCE_BOUNDS, 1u + (part)))

Aabb subgroup_union(const Aabb aabb)
{
    return Aabb(subgroupMin(aabb.low), subgroupMax(aabb.high));
}

// By a whole subgroup. Where the build is to put a hidden instance's AABB.
Aabb relocate_hidden_aabb(const Aabb aabb)
{
    Aabb visible = EMPTY_AABB, hidden = EMPTY_AABB;
    [[dont_unroll]] for (uint part = LANE; part < build.instance_bounds_parts; part += SUBGROUP_SIZE) {
        InstanceBoundsPartAt at = INSTANCE_BOUNDS_PART(part);
        visible = aabb_union(visible, Aabb(at.corners[0].xyz, at.corners[1].xyz));
        hidden = aabb_union(hidden, Aabb(at.corners[2].xyz, at.corners[3].xyz));
    }
    visible = subgroup_union(visible);
    hidden = subgroup_union(hidden);

    // The copy is as large as the visible scene, or else large enough for the 13 bits that a key has for an axis.
    const float side =
        max(coppice_max3(visible.high - visible.low), coppice_max3(abs(visible.low)) * exp2(13.0 - 23.0));
    const float per_side = 1.0 / max(coppice_max3(hidden.high - hidden.low), 1.0 / MAX_COORDINATE);
    const Aabb unit =
        Aabb(clamp((aabb.low - hidden.low) * per_side, 0.0, 1.0), clamp((aabb.high - hidden.low) * per_side, 0.0, 1.0));
    // Across a gap of one side, any two AABBs make a larger one than the whole of either scene.
    const vec3 corner = visible.low + 2.0 * side;
    return is_empty(visible) ? aabb : sanitize_aabb(Aabb(corner + unit.low * side, corner + unit.high * side));
}

#endif
