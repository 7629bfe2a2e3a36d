// What the kernels of a search for pairs of boxes hand on to each other.
#ifndef CENSUS_GLSL
#define CENSUS_GLSL

#include "broadphase/body.glsl"
#include "shared/broadphase_scratch.h"

layout(buffer_reference, buffer_reference_align = 16) buffer Census {
    uint class_counts[SIZE_CLASSES];
    uint oversized_class; // this and all above it
    uint oversized_count;
    Body oversized[MAX_OVERSIZED];
};

// A leaf's node times 8, plus its slot there.
layout(buffer_reference, buffer_reference_align = 4) buffer HomeAt { uint home; };
#define HOME(scratch, leaf) HomeAt(coppice_element(scratch, CENSUS_SIZE / 4u + (leaf), 4u)).home

uint size_class(const CoppiceLeaf leaf)
{
    const Box box = tame(box_of(leaf));
    precise vec3 sides = box.high - box.low;
    return is_active(body_of(leaf)) ? (floatBitsToUint(coppice_max3(sides)) >> 23) & 0xffu : 0u;
}

#endif
