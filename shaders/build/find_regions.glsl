// Chooses the grids that Morton keys are made on. The first spans the scene. Wherever a sample of the
// leaves shows a crowd in a tiny part of a grid, as when one far triangle stretches the scene, the crowd
// gets a grid of its own.
#ifndef FIND_REGIONS_GLSL
#define FIND_REGIONS_GLSL

#include "build/scratch.glsl"

const uint SAMPLES = 64u;
const uint CROWD = 6u;                  // so many samples
const float CROWD_REACH = 1.0 / 256.0; // within this share of their grid

shared vec4 samples[SAMPLES]; // a centre, and the reach in its grid
shared uint founders[MAX_REGIONS];

bool are_close(const vec4 a, const vec4 b)
{
    return a.w == b.w && coppice_max3(abs(a.xyz - b.xyz)) < a.w;
}

float reach_in(const Box region)
{
    return coppice_max3(region.high - region.low) * CROWD_REACH;
}

Box crowd_around(const vec4 founder)
{
    Box crowd = EMPTY_BOX;
    for (uint i = 0u; i < SAMPLES; i++) {
        if (are_close(founder, samples[i]))
            crowd = unite(crowd, Box(samples[i].xyz, samples[i].xyz));
    }
    const float unsampled = 0.5 * coppice_max3(crowd.high - crowd.low);
    return Box(crowd.low - unsampled, crowd.high + unsampled);
}

// Member by member: for a whole struct, glslang 12 writes an invalid alignment.
void store_region(const uint index, const Box region)
{
    TOTALS.regions[index].low = region.low;
    TOTALS.regions[index].high = region.high;
}

// By a whole workgroup.
void find_regions()
{
    Totals totals = TOTALS;
    const Box scene = scene_box();
    const uint leaf_count = totals.leaf_count, sample_count = leaf_count >= SAMPLES ? SAMPLES : 0u;
    [[dont_unroll]] for (uint i = THREAD; i < sample_count; i += GROUP_SIZE)
        samples[i] = vec4(centre(load_box(sampled_leaf(i, SAMPLES, leaf_count))), reach_in(scene));
    [[dont_unroll]] for (uint i = THREAD; i < MAX_REGIONS; i += GROUP_SIZE)
        founders[i] = NONE;

    uint count = 1u;
    [[dont_unroll]] for (; count < MAX_REGIONS; count++) {
        barrier();
        [[dont_unroll]] for (uint i = THREAD; i < sample_count; i += GROUP_SIZE) {
            const vec4 own = samples[i];
            uint neighbours = 0u;
            for (uint j = 0u; j < SAMPLES; j++)
                neighbours += uint(are_close(own, samples[j]));
            if (neighbours >= CROWD)
                atomicMin(founders[count], i);
        }
        barrier();
        if (founders[count] == NONE)
            break;

        const Box region = crowd_around(samples[founders[count]]);
        barrier();
        [[dont_unroll]] for (uint i = THREAD; i < SAMPLES; i += GROUP_SIZE) {
            if (contains(region, samples[i].xyz))
                samples[i].w = reach_in(region);
        }
        if (THREAD == 0u)
            store_region(count, region);
    }
    if (THREAD == 0u) {
        store_region(0u, scene);
        totals.region_count = count;
    }
}

#endif
