// Ray queries over Coppice's structures: each function does what its namesake in GL_EXT_ray_query does.
// Define COPPICE_QUERY_COUNT first to have more than query 0.
#ifndef COPPICE_QUERY_GLSL
#define COPPICE_QUERY_GLSL

#include "../trace/getters.glsl"
#include "../trace/triangle.glsl"
#include "../trace/traverse.glsl"

// Called for each node and each leaf that a ray is tested against.
#ifndef COPPICE_ON_STEP
#define COPPICE_ON_STEP(is_leaf)
#endif

// Called after each leaf. If `found`, it may judge the candidate and clear that, so that the loop goes on and the
// lane need not wait for the others to leave it.
#ifndef COPPICE_ON_CANDIDATE
#define COPPICE_ON_CANDIDATE(found)
#endif

#define QUERY coppice_queries[q]

void coppice_query_initialize(const uint q, const uvec2 structure, const uint flags, const uint mask,
                              const vec3 origin, const float tmin, const vec3 direction, const float tmax)
{
    coppice_set_world(q, structure, origin, direction);
    QUERY.structure = structure;
    QUERY.flags = flags;
    QUERY.mask = mask;
    QUERY.tmin = tmin;
    QUERY.tested_triangles = 0u;
    QUERY.candidate = QUERY.committed = CoppiceHit(tmax, vec2(0.0), 0u, 0u, 0u, 0u, 0u);
    QUERY.ray.bits = 0u;
    // lavapipe 26 loads from an address that all lanes share even if none is active, and the address is then null.
    // So this one comes back from the stack, by an index that the compiler cannot know: structures are aligned.
    const uvec2 own = coppice_stacks[q][COPPICE_TLAS_ADDRESS + (structure.x & 1u)];
    [[dont_flatten]] if (structure != uvec2(0u))
        QUERY.ray.bits = CoppiceHeaderAt(own).header.plain_block != 0u ? COPPICE_IN_REBRAIDED_TLAS : 0u;
    coppice_prepare_ray(QUERY.ray, origin, direction);
    coppice_cache_world_ray(q);
    coppice_finish(q);

    const bool valid = structure != uvec2(0u) && coppice_is_finite(origin) && coppice_is_finite(direction) &&
                       direction != vec3(0.0) && !coppice_is_nan(tmin) && !coppice_is_nan(tmax);
    QUERY.nodes = uvec2(0u, valid ? 1u : 0u);
}

void coppice_query_terminate(const uint q)
{
    coppice_finish(q);
}

void coppice_commit(const uint q, const CoppiceHit hit)
{
    QUERY.committed = hit;
    if ((QUERY.flags & COPPICE_RAY_FIRST_HIT) != 0u)
        coppice_finish(q);
}

void coppice_query_confirm(const uint q)
{
    coppice_commit(q, QUERY.candidate);
}

void coppice_query_generate(const uint q, const float t)
{
    CoppiceHit hit = QUERY.candidate;
    hit.t = t;
    if (t >= QUERY.tmin && t <= QUERY.committed.t)
        coppice_commit(q, hit);
}

bool coppice_is_opaque(const uint q, const uint leaf_flags)
{
    if ((QUERY.flags & (COPPICE_RAY_OPAQUE | COPPICE_RAY_NO_OPAQUE)) != 0u)
        return (QUERY.flags & COPPICE_RAY_OPAQUE) != 0u;
    if ((QUERY.instance_flags & (COPPICE_INSTANCE_OPAQUE | COPPICE_INSTANCE_NO_OPAQUE)) != 0u)
        return (QUERY.instance_flags & COPPICE_INSTANCE_OPAQUE) != 0u;
    return (leaf_flags & COPPICE_LEAF_OPAQUE) != 0u;
}

// Whether the leaf yields a candidate for the shader to decide on. `bit` is the leaf's, in the group that it has left.
bool coppice_test_leaf(const uint q, const uint block, const uint bit, const CoppiceLeaf leaf)
{
    const bool opaque = coppice_is_opaque(q, leaf.flags);
    if ((QUERY.flags & (opaque ? COPPICE_RAY_CULL_OPAQUE : COPPICE_RAY_CULL_NO_OPAQUE)) != 0u)
        return false;
    CoppiceHit hit = CoppiceHit(0.0, vec2(0.0), opaque ? COPPICE_HIT_OPAQUE : 0u, leaf.first_primitive,
                                leaf.geometry, block, QUERY.instance_block);

    if ((leaf.flags & COPPICE_LEAF_BOX) != 0u) {
        if ((QUERY.flags & COPPICE_RAY_SKIP_BOXES) != 0u ||
            !coppice_test_aabb(leaf, QUERY.ray, QUERY.tmin, QUERY.committed.t))
            return false;
        hit.bits |= COPPICE_HIT_AABB;
        QUERY.candidate = hit;
        return true;
    }
    if ((QUERY.flags & COPPICE_RAY_SKIP_TRIANGLES) != 0u)
        return false;

    uint wanted = leaf.flags & ~QUERY.tested_triangles;
    const CoppiceTriangleHit intersection =
        coppice_test_triangles(leaf, QUERY.structure, block, QUERY.ray, QUERY.tmin, QUERY.committed.t, wanted);
    // In the rare case that the ray may cross both triangles, the leaf is put back in its group.
    QUERY.tested_triangles = wanted != 0u ? COPPICE_LEAF_FIRST : 0u;
    QUERY.leaves.y |= wanted != 0u ? bit : 0u;
    if (!(intersection.t > QUERY.tmin && intersection.t < QUERY.committed.t))
        return false;

    const bool front = intersection.front != ((QUERY.instance_flags & COPPICE_INSTANCE_FLIP_FACING) != 0u);
    if ((QUERY.flags & (front ? COPPICE_RAY_CULL_FRONT : COPPICE_RAY_CULL_BACK)) != 0u &&
        (QUERY.instance_flags & COPPICE_INSTANCE_CULL_DISABLE) == 0u)
        return false;

    hit.t = intersection.t;
    hit.weights = intersection.weights;
    hit.primitive = intersection.second ? leaf.second_primitive : leaf.first_primitive;
    hit.bits |= COPPICE_HIT_TRIANGLE | (front ? COPPICE_HIT_FRONT : 0u) |
                (intersection.second ? COPPICE_HIT_SECOND : 0u) |
                (coppice_corner_rotation(leaf.flags, intersection.second) << COPPICE_HIT_ROTATION_SHIFT);
    if (opaque)
        coppice_commit(q, hit);
    else
        QUERY.candidate = hit;
    return !opaque;
}

void coppice_advance_leaves(const uint q)
{
    if (coppice_is_empty(QUERY.leaves)) {
        QUERY.leaves = QUERY.queued_leaves;
        QUERY.queued_leaves.y = 0u;
    }
}

bool coppice_visit_leaf(const uint q)
{
    const uint nearest = findMSB(QUERY.leaves.y & 0xffu);
    const uint block = QUERY.leaves.x + coppice_rank(QUERY.leaves.y, nearest ^ coppice_octant(QUERY.ray));
    const CoppiceLeaf leaf = coppice_load_leaf(QUERY.structure, block, coppice_leaf_rows(QUERY.ray));
    QUERY.leaves.y ^= 1u << nearest;
    if (QUERY.instance_block != 0u)
        return coppice_test_leaf(q, block, 1u << nearest, leaf);
    coppice_enter_instance(q, block, coppice_as_instance(leaf));
    return false;
}

// Moves on from a BVH that is finished. Returns false, then and ever after, if that ends the traversal.
bool coppice_query_continues(const uint q)
{
    bool continues = true;
    if (coppice_is_empty(QUERY.leaves | QUERY.queued_leaves | QUERY.nodes) && QUERY.depth == 0u) {
        if (QUERY.instance_block != 0u)
            coppice_leave_instance(q);
        else
            continues = coppice_start_plain_tlas(q);
    }
    return continues;
}

// Tests at most one node and one leaf, and returns whether that found a candidate. Inside an instance a ray goes on
// through the nodes while its leaves queue up, so that most lanes have work in both halves of a step.
bool coppice_query_step(const uint q)
{
    if (coppice_is_empty(QUERY.nodes) && QUERY.depth != 0u)
        coppice_pop_stack(q);

    if (!coppice_is_empty(QUERY.nodes) &&
        coppice_is_empty(QUERY.instance_block != 0u ? QUERY.queued_leaves : QUERY.leaves)) {
        COPPICE_ON_STEP(false);
        coppice_visit_node(q);
    }
    coppice_advance_leaves(q);
    bool found = false;
    if (!coppice_is_empty(QUERY.leaves)) {
        COPPICE_ON_STEP(true);
        found = coppice_visit_leaf(q);
        coppice_advance_leaves(q);
        COPPICE_ON_CANDIDATE(found);
    }
    return found;
}

bool coppice_query_proceed(const uint q)
{
    bool found = false;
    while (!found) {
        if (!coppice_query_continues(q))
            break;
        found = coppice_query_step(q);
    }
    return found;
}

#undef QUERY

#endif
