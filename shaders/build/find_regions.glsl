// Chooses the grids that Morton keys are made on. The first spans the scene. Wherever a sample of the
// leaves shows many in a tiny part of a grid, as when one far triangle stretches the scene, that dense region
// gets a grid of its own.
#ifndef FIND_REGIONS_GLSL
#define FIND_REGIONS_GLSL

#include "build/scratch.glsl"

// A region is dense if MIN_DENSE_SAMPLES samples lie within DENSE_RADIUS of one, as a fraction of their grid. All three
// are untuned.
const uint SAMPLES = 64u;
const uint MIN_DENSE_SAMPLES = 6u;
const float DENSE_RADIUS = 1.0 / 256.0;

shared vec4 samples[SAMPLES]; // a centre, and DENSE_RADIUS times the size of its grid
shared uint seeds[MAX_REGIONS];

bool are_close(const vec4 a, const vec4 b)
{
    return a.w == b.w && coppice_max3(abs(a.xyz - b.xyz)) < a.w;
}

float dense_radius_in(const Aabb region)
{
    return coppice_max3(region.high - region.low) * DENSE_RADIUS;
}

Aabb region_around(const vec4 seed)
{
    Aabb region = EMPTY_AABB;
    for (uint i = 0u; i < SAMPLES; i++) {
        if (are_close(seed, samples[i]))
            region = aabb_union(region, Aabb(samples[i].xyz, samples[i].xyz));
    }
    const float padding = 0.5 * coppice_max3(region.high - region.low);
    return Aabb(region.low - padding, region.high + padding);
}

// Member by member: for a whole struct, glslang 12 writes an invalid alignment.
void store_region(const uint index, const Aabb region)
{
    TOTALS.regions[index].low = region.low;
    TOTALS.regions[index].high = region.high;
}

// By a whole workgroup.
void find_regions()
{
    Totals totals = TOTALS;
    const Aabb scene = scene_aabb();
    const uint leaf_count = totals.leaf_count, sample_count = leaf_count >= SAMPLES ? SAMPLES : 0u;
    [[dont_unroll]] for (uint i = THREAD; i < sample_count; i += GROUP_SIZE)
        samples[i] = vec4(centre(load_aabb(sampled_leaf(i, SAMPLES, leaf_count))), dense_radius_in(scene));
    [[dont_unroll]] for (uint i = THREAD; i < MAX_REGIONS; i += GROUP_SIZE)
        seeds[i] = NONE;

    uint count = 1u;
    [[dont_unroll]] for (; count < MAX_REGIONS; count++) {
        barrier();
        [[dont_unroll]] for (uint i = THREAD; i < sample_count; i += GROUP_SIZE) {
            const vec4 own = samples[i];
            uint neighbours = 0u;
            for (uint j = 0u; j < SAMPLES; j++)
                neighbours += uint(are_close(own, samples[j]));
            if (neighbours >= MIN_DENSE_SAMPLES)
                atomicMin(seeds[count], i);
        }
        barrier();
        if (seeds[count] == NONE)
            break;

        const Aabb region = region_around(samples[seeds[count]]);
        barrier();
        [[dont_unroll]] for (uint i = THREAD; i < SAMPLES; i += GROUP_SIZE) {
            if (contains(region, samples[i].xyz))
                samples[i].w = dense_radius_in(region);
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
