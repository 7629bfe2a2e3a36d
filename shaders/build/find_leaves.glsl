// Lists the leaves of a tile of primitives with their boxes, and bounds them. Inactive primitives are dropped, and so
// are hidden instances that no update can show. Consecutive triangles with an edge in common become one leaf.
#ifndef FIND_LEAVES_GLSL
#define FIND_LEAVES_GLSL

#include "build/leaf.glsl"
#include "build/scratch.glsl"
#include "hidden/survey.glsl"

shared uvec4 found_lows[TILE], found_highs[TILE];
shared uint found_count, found_first, found_bounds[8]; // Six would share the type of a buffer's array; see split/tally.glsl.

// Equal positions can part in an update; equal indices cannot.
bool same_vertex(const Triangle a, const uint i, const Triangle b, const uint j)
{
    if ((build.flags & BUILD_ALLOW_UPDATE) != 0u)
        return a.indices[i] == b.indices[j];
    return floatBitsToUint(a.corners[i]) == floatBitsToUint(b.corners[j]);
}

// The PAIRING_FLAGS with which the two can be stored together, or zero.
uint find_pairing(const Triangle a, const Triangle b)
{
    uint pairing = 0u;
    [[unroll]] for (uint i = 0u; i < 3u; i++) {
        [[unroll]] for (uint j = 0u; j < 3u; j++) {
            if (same_vertex(a, (i + 1u) % 3u, b, (j + 2u) % 3u) && same_vertex(a, (i + 2u) % 3u, b, (j + 1u) % 3u))
                pairing = COPPICE_LEAF_PAIR | ((i | (j << 2)) << COPPICE_LEAF_TURN_SHIFT);
        }
    }
    return (a.is_active && b.is_active) ? pairing : 0u;
}

struct Found {
    bool is_leaf;
    Source source;
    Box box;
    Box pair_box;
};

// By a whole subgroup.
Found examine(const uint primitive, const bool may_pair)
{
    const uint index = find_geometry(primitive);
    const GeometryRecord geometry = GEOMETRY(index);
    Found found = Found(true, Source(index, primitive - geometry.first_primitive, 0u), EMPTY_BOX, EMPTY_BOX);
    if (build.geometry_type == COPPICE_INSTANCES) {
        const CoppiceInstance instance = load_instance(geometry, found.source.primitive);
        const bool visible = place_instance(instance, found.box);
        const bool kept_hidden = !visible && instance.structure != uvec2(0u) && build.survey_parts != 0u;
        found.is_leaf = visible || kept_hidden;
        if (subgroupAny(kept_hidden)) {
            const Box apart = set_apart(found.box);
            found.box = kept_hidden ? apart : found.box;
            ANY_HIDDEN = 1u;
        }
    } else if (build.geometry_type == COPPICE_BOXES) {
        const Box box = load_input_box(geometry, found.source.primitive);
        found.is_leaf = !coppice_is_nan(box.low.x);
        found.box = tame(box);
    } else {
        const bool has_next = may_pair && found.source.primitive + 1u < geometry.primitive_count;
        uvec3 indices, next_indices;
        load_index_pair(geometry, found.source.primitive, has_next, indices, next_indices);
        Triangle own, next = Triangle(uvec3(0u), mat3(0.0), false);
        [[unroll]] for (uint i = 0u; i < trips(2u); i++) {
            own = next;
            next = load_triangle(geometry, i == 0u ? indices : next_indices);
        }
        found.is_leaf = own.is_active;
        found.box = triangle_box(own.corners);
        found.pair_box = unite(found.box, triangle_box(next.corners));
        found.source.pairing = has_next ? find_pairing(own, next) : 0u;
    }
    return found;
}

// In a run of triangles that could each pair with the next, every other one does. `carried` says whether
// the first lane's triangle was taken by the trip before.
void settle_pairs(inout Found found, inout bool carried)
{
    const uvec4 loners = subgroupBallot(found.source.pairing == 0u) & gl_SubgroupLtMask;
    const uint run_start = loners != uvec4(0u) ? subgroupBallotFindMSB(loners) + 1u : uint(carried);
    const bool taken = ((LANE ^ run_start) & 1u) != 0u;
    found.is_leaf = found.is_leaf && !taken;
    if (found.source.pairing != 0u)
        found.box = found.pair_box;
    carried = subgroupAny(LANE == SUBGROUP_SIZE - 1u && !taken && found.source.pairing != 0u);
}

// By a whole workgroup.
void find_leaves(const Span tile)
{
    if (THREAD == 0u) {
        found_count = 0u;
        [[unroll]] for (uint i = 0u; i < 6u; i++)
            found_bounds[i] = i < 3u ? ~0u : 0u;
    }
    barrier();

    const uint share = TILE / SUBGROUP_COUNT, begin = tile.begin + gl_SubgroupID * share, end = min(begin + share, tile.end);
    Box whole = EMPTY_BOX;
    bool carried = false;
    for (uint first = begin; first < end; first += SUBGROUP_SIZE) {
        const uint primitive = first + LANE;
        Found found = examine(min(primitive, end - 1u), primitive + 1u < end);
        settle_pairs(found, carried);

        const bool keep = found.is_leaf && primitive < end;
        const uvec4 kept = subgroupBallot(keep);
        uint place = 0u;
        if (LANE == 0u)
            place = atomicAdd(found_count, subgroupBallotBitCount(kept));
        place = subgroupBroadcastFirst(place) + subgroupBallotExclusiveBitCount(kept);
        if (keep) {
            const uvec2 source = pack_source(found.source);
            found_lows[place] = uvec4(floatBitsToUint(found.box.low), source.x);
            found_highs[place] = uvec4(floatBitsToUint(found.box.high), source.y);
            whole = unite(whole, found.box);
        }
    }
    const uvec3 low = subgroupMin(to_ordered(whole.low)), high = subgroupMax(to_ordered(whole.high));
    if (LANE < 3u) {
        atomicMin(found_bounds[LANE], low[LANE]);
        atomicMax(found_bounds[LANE + 3u], high[LANE]);
    }
    barrier();

    // By the thread that may just have reset them.
    if (THREAD == 0u) {
        [[unroll]] for (uint i = 0u; i < trips(3u); i++) {
            atomicMin(TOTALS.bounds[i], found_bounds[i]);
            atomicMax(TOTALS.bounds[i + 3u], found_bounds[i + 3u]);
        }
        found_first = atomicAdd(TOTALS.leaf_count, found_count);
    }
    barrier();

    [[dont_unroll]] for (uint i = THREAD; i < found_count; i += GROUP_SIZE) {
        BoxAt at = BOX(found_first + i);
        at.low = found_lows[i];
        at.high = found_highs[i];
    }
}

#endif
