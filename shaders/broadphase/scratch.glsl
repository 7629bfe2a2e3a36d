// What the kernels of a search for pairs of AABBs hand on to each other.
#ifndef BROADPHASE_SCRATCH_GLSL
#define BROADPHASE_SCRATCH_GLSL

#include "broadphase/body.glsl"
#include "shared/broadphase_scratch.h"

layout(buffer_reference, buffer_reference_align = 16) buffer SizeHistogram {
    uint class_counts[SIZE_CLASSES];
    uint oversized_class; // this and all above it
    uint oversized_count;
    Body oversized[MAX_OVERSIZED];
};

// A leaf's node times 8, plus its slot there.
layout(buffer_reference, buffer_reference_align = 4) buffer LeafParentAt { uint parent_link; };
#define LEAF_PARENT(scratch, leaf) \
    LeafParentAt(coppice_element(scratch, SIZE_HISTOGRAM_BYTES / 4u + (leaf), 4u)).parent_link

uint size_class(const CoppiceLeaf leaf)
{
    const Aabb aabb = sanitize_aabb(aabb_of(leaf));
    precise vec3 sides = aabb.high - aabb.low;
    return is_active(body_of(leaf)) ? (floatBitsToUint(coppice_max3(sides)) >> 23) & 0xffu : 0u;
}

#endif
