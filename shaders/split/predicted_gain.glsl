// Whether presplitting is worth it at all. Any cut changes the top of the BVH, and with it the order in which rays
// visit children, which costs some viewpoints more than a small gain repays. So a mesh is cut only if that is predicted
// to remove a good share of its leaves' area.
#ifndef PREDICTED_GAIN_GLSL
#define PREDICTED_GAIN_GLSL

#include "split/priority_histogram.glsl"

// The least predicted share for which a mesh is cut. In a model of this builder, rays gained 3% at most on meshes with
// less, and 6% or more on those with twice as much.
const float MIN_GAIN = 1.0 / 30.0;
// What a further piece costs, in itself and in the nodes above it, relative to the waste for which a leaf may be cut.
// With 1 or 2, meshes that gain and meshes that do not lie closer together.
const float PIECE_COST = 4.0;

// Each class has leaves of a quarter of the area of the one before, and counts in units to match. Their sums, of area
// and of gain, take the bins of a round that only rebraiding has.
const uint AREA_CLASSES = 16u;
#define CLASS_SUM(area_class, word) PRIORITY_HISTOGRAM(1u).bins[2u * (area_class) + (word)]

// The area, and above it the gain. A leaf adds less than 256 to each, so a tile may have 256 leaves.
shared uint tile_sums[AREA_CLASSES];

// The share of a leaf's area that cutting saves. In n pieces its waste of `need` shrinks to need / n, so the best n is
// the root of need / PIECE_COST.
float predicted_gain(const float looseness, const float need)
{
    const float saved = max(1.0 - sqrt(PIECE_COST / need), 0.0);
    return (1.0 - 1.0 / looseness) * saved * saved;
}

// By a whole workgroup, before a barrier.
void begin_gains()
{
    [[dont_unroll]] for (uint i = THREAD; i < AREA_CLASSES; i += GROUP_SIZE)
        tile_sums[i] = 0u;
}

// `area` is relative to the scene's.
void add_gain(const float area, const float gain)
{
    const uint area_class = min(bin_of(area, 0u) / 2u, AREA_CLASSES - 1u);
    const float units = clamp(area * float(1u << (2u * area_class)), 0.25, 1.0) * 255.0;
    atomicAdd(tile_sums[area_class], uint(units) | (uint(units * gain + 0.5) << 16));
}

// By a whole workgroup, after a barrier.
void end_gains(const uint leaf_count)
{
    const uint dropped_bits = findMSB((leaf_count >> 23) | 1u);
    [[dont_unroll]] for (uint i = THREAD; i < 2u * AREA_CLASSES; i += GROUP_SIZE) {
        const uint sum = bitfieldExtract(tile_sums[i / 2u], int(i % 2u) * 16, 16) >> dropped_bits;
        if (sum != 0u)
            atomicAdd(CLASS_SUM(i / 2u, i % 2u), sum);
    }
}

// A few huge leaves, such as the ground's, must not speak for a detailed object. So it is enough if the leaves up to
// some size gain, provided that they are most of the mesh.
bool is_worth_cutting()
{
    float all_units = 0.0;
    [[unroll]] for (uint i = 0u; i < trip_count(AREA_CLASSES); i++)
        all_units += float(CLASS_SUM(i, 0u));

    bool worth_it = false;
    float units = 0.0, surplus = 0.0;
    [[unroll]] for (uint i = 0u; i < trip_count(AREA_CLASSES); i++) {
        const vec2 sums = vec2(CLASS_SUM(AREA_CLASSES - 1u - i, 0u), CLASS_SUM(AREA_CLASSES - 1u - i, 1u));
        units += sums.x;
        surplus = 0.25 * surplus + sums.y - MIN_GAIN * sums.x;
        worth_it = worth_it || (surplus > 0.0 && 2.0 * units > all_units);
    }
    return worth_it;
}

#endif
