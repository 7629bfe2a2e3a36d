// Tests a leaf of a BLAS, and commits its hit or makes it the candidate, as the ray's and the instance's flags say.
#ifndef COPPICE_TRACE_LEAF_GLSL
#define COPPICE_TRACE_LEAF_GLSL

#include "../trace/triangle.glsl"
#include "../trace/traverse.glsl"

#define QUERY coppice_queries[q]

void coppice_commit(const uint q, const CoppiceHit hit)
{
    coppice_set_committed(q, hit);
    if ((QUERY.flags & COPPICE_RAY_FIRST_HIT) != 0u)
        coppice_finish(q);
}

bool coppice_is_opaque(const uint q, const uint leaf_flags)
{
    if ((QUERY.flags & (COPPICE_RAY_OPAQUE | COPPICE_RAY_NO_OPAQUE)) != 0u)
        return (QUERY.flags & COPPICE_RAY_OPAQUE) != 0u;
    if ((QUERY.instance_flags & (COPPICE_INSTANCE_OPAQUE | COPPICE_INSTANCE_NO_OPAQUE)) != 0u)
        return (QUERY.instance_flags & COPPICE_INSTANCE_OPAQUE) != 0u;
    return (leaf_flags & COPPICE_LEAF_OPAQUE) != 0u;
}

// Whether the ray has the flag that culls this opacity, or one of `others`.
bool coppice_culls(const uint q, const bool opaque, const uint others)
{
    return (QUERY.flags & (others | (opaque ? COPPICE_RAY_CULL_OPAQUE : COPPICE_RAY_CULL_NO_OPAQUE))) != 0u;
}

// Only a hit needs the leaf's indices. Loading them late spares registers, and a CPU three gathers for each miss.
CoppiceHit coppice_hit_in_leaf(const uint q, const uint block, const float t, const vec2 weights, const uint bits)
{
    const uvec4 indices = CoppiceLeafAt(coppice_block(QUERY.structure, block)).words[3];
    return CoppiceHit(t, weights, bits, (bits & COPPICE_HIT_SECOND) != 0u ? indices.w : indices.z, indices.y, block,
                      QUERY.instance_block);
}

bool coppice_visit_aabb(const uint q, const uint block, const vec4 axes[3], const uint flags)
{
    const bool opaque = coppice_is_opaque(q, flags);
    if (coppice_culls(q, opaque, 0u) || !coppice_test_aabb(axes, QUERY.ray, QUERY.tmin, QUERY.tmax))
        return false;
    QUERY.candidate =
        coppice_hit_in_leaf(q, block, 0.0, vec2(0.0), COPPICE_HIT_AABB | (opaque ? COPPICE_HIT_OPAQUE : 0u));
    return true;
}

// `bit` is the one that the leaf had in its group.
bool coppice_visit_triangles(const uint q, const uint block, const uint bit, const vec4 axes[3], const uint flags,
                             const bool commits)
{
    const CoppiceProjectedLeaf leaf = coppice_project_leaf(axes, QUERY.ray);
    const uint untested = flags & ~(QUERY.instance_flags / COPPICE_TESTED_FIRST * COPPICE_LEAF_FIRST);
    const uint crossed = untested & coppice_crossed_triangles(leaf);
    QUERY.instance_flags &= ~COPPICE_TESTED_FIRST;
    if (crossed == 0u)
        return false;

    // In the rare case that the ray may cross both triangles, the leaf is put back in its group.
    const bool second = crossed == COPPICE_LEAF_SECOND, both = crossed == (COPPICE_LEAF_FIRST | COPPICE_LEAF_SECOND);
    QUERY.instance_flags |= both ? COPPICE_TESTED_FIRST : 0u;
    QUERY.leaves.y |= both ? bit : 0u;
    const CoppiceTriangleHit found = coppice_test_triangle(leaf, second, coppice_block(QUERY.structure, block),
                                                           QUERY.ray, QUERY.tmin, QUERY.tmax);
    if (!(found.t > QUERY.tmin && found.t < QUERY.tmax))
        return false;

    const bool opaque = coppice_is_opaque(q, flags);
    const bool front = found.front != ((QUERY.instance_flags & COPPICE_INSTANCE_FLIP_FACING) != 0u);
    const uint cull_face = (QUERY.instance_flags & COPPICE_INSTANCE_CULL_DISABLE) != 0u
                               ? 0u
                               : (front ? COPPICE_RAY_CULL_FRONT : COPPICE_RAY_CULL_BACK);
    if (coppice_culls(q, opaque, COPPICE_RAY_SKIP_TRIANGLES | cull_face))
        return false;

    const uint bits = COPPICE_HIT_TRIANGLE | (front ? COPPICE_HIT_FRONT : 0u) |
                      (second ? COPPICE_HIT_SECOND : 0u) | (flags & COPPICE_HIT_ROTATIONS);
    const CoppiceHit hit = coppice_hit_in_leaf(q, block, found.t, found.weights, bits);
    if (opaque && commits) {
        coppice_commit(q, hit);
        return false;
    }
    QUERY.candidate = hit;
    QUERY.candidate.bits |= opaque ? COPPICE_HIT_OPAQUE : 0u;
    return true;
}

// Tests the nearest leaf, and returns whether that leaves a candidate to decide on. An opaque triangle is a
// candidate too unless this `commits` it.
bool coppice_visit_leaf(const uint q, const bool commits)
{
    uint bit;
    const uint block = coppice_take_leaf(q, bit);
    const uvec2 address = coppice_block(QUERY.structure, block);
    const vec4 axes[3] = coppice_load_axes(address, coppice_leaf_rows(QUERY.ray));
    const uint flags = CoppiceLeafFlagsAt(address).flags;

    // An AABB that is skipped goes on as a leaf without triangles. Were the AABB's test to return early, Mesa would keep
    // its candidate in registers all through the triangles'.
    const bool is_aabb = (QUERY.flags & COPPICE_RAY_SKIP_BOXES) == 0u && (flags & COPPICE_LEAF_BOX) != 0u;
    return is_aabb ? coppice_visit_aabb(q, block, axes, flags)
                   : coppice_visit_triangles(q, block, bit, axes, flags, commits);
}

#undef QUERY

#endif
