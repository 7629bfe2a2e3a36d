// Ray queries over Coppice's structures: each function does what its namesake in GL_EXT_ray_query does.
// Define COPPICE_QUERY_COUNT first to have more than query 0.
#ifndef COPPICE_QUERY_GLSL
#define COPPICE_QUERY_GLSL

#include "../trace/getters.glsl"
#include "../trace/leaf.glsl"

// Called for each node and each leaf that a ray is tested against.
#ifndef COPPICE_ON_STEP
#define COPPICE_ON_STEP(is_leaf)
#endif

#define QUERY coppice_queries[q]

void coppice_query_initialize(const uint q, const uvec2 structure, const uint flags, const uint mask,
                              const vec3 origin, const float tmin, const vec3 direction, const float tmax)
{
#ifdef COPPICE_CONSTANT_STACK_INDICES
    const uint zero = 0u;
#else
    // Intel's compiler needs a register for the address of each word of the stack, and would keep those of these
    // stores all through the loop. It cannot know that this is 0, as structures are aligned, nor the same for each ray.
    const uint zero = structure.x & floatBitsToUint(origin.x) & 1u;
#endif
    coppice_set_world(q, zero, structure, origin, direction);
    QUERY.structure = structure;
    QUERY.flags = flags;
    coppice_stacks[q][zero + COPPICE_DEPTH_AND_MASK].y = mask;
    // A lower tmin would let in the t of a triangle's miss, and an infinite one makes NaNs in the AABB test.
    QUERY.tmin = uintBitsToFloat(min(floatBitsToUint(tmin), floatBitsToUint(-1e38)));
    QUERY.candidate = COPPICE_NO_HIT;
    coppice_commit_nothing(q, zero, tmax);
    // Nothing reads these before it sets them. They only show the compiler that the last ray's need no registers.
    QUERY.nodes.x = QUERY.leaves.x = QUERY.queued_leaves.x = 0u;
    QUERY.ray = CoppicePreparedRay(vec3(0.0), vec3(0.0), 0u, vec2(0.0));
    coppice_finish(q);
    QUERY.instance_block = 0u;

    const bool valid = structure != uvec2(0u) && coppice_is_finite(origin) && coppice_is_finite(direction) &&
                       direction != vec3(0.0) && !coppice_is_nan(tmin) && !coppice_is_nan(tmax) &&
                       floatBitsToUint(tmin) != 0x7f800000u;
    QUERY.instance_flags = valid ? COPPICE_BEFORE_TLAS : COPPICE_LAST_INSTANCE;
}

void coppice_query_terminate(const uint q)
{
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
    if (t >= QUERY.tmin && t <= QUERY.tmax)
        coppice_commit(q, hit);
}

// Zero once the ray has nothing left to visit in the present TLAS or BLAS.
uint coppice_work_left(const uint q)
{
    return ((QUERY.leaves.y | QUERY.queued_leaves.y | QUERY.nodes.y) & 0xffu) | QUERY.depth;
}

// Returns false, then and ever after, at the end of the traversal.
bool coppice_query_continues(const uint q)
{
    // The last candidate then needs no registers, and its getters load nothing from a TLAS that has been left.
    QUERY.candidate = COPPICE_NO_HIT;
    return (coppice_work_left(q) | (~QUERY.instance_flags & COPPICE_LAST_INSTANCE)) != 0u;
}

// Begins a step: goes from one BVH to the next, or pops the stack, if the ray has no nodes at hand.
void coppice_find_nodes(const uint q)
{
    // One branch around all that is rare, since NVIDIA's driver copies registers at each.
    const bool has_finished = (coppice_work_left(q) | (QUERY.instance_flags & COPPICE_LAST_INSTANCE)) == 0u;
    const bool has_instance = (QUERY.instance_block == 0u ? QUERY.leaves.y & 0xffu : 0u) != 0u;
    if (has_finished || has_instance) {
        if (has_finished) {
            if (QUERY.instance_block == 0u)
                coppice_next_tlas(q);
            else
                coppice_leave_instance(q);
        }
        // The ray is prepared in this one place, for a TLAS or for a BLAS, which keeps the shader short.
        if ((QUERY.instance_flags & COPPICE_LAST_INSTANCE) == 0u) {
            vec3 origin = coppice_query_world_origin(q), direction = coppice_query_world_direction(q);
            if (!coppice_is_empty(QUERY.leaves)) {
                COPPICE_ON_STEP(true);
                coppice_visit_instance(q, origin, direction);
            }
            coppice_prepare_ray(QUERY.ray, origin, direction, QUERY.instance_block == 0u);
        }
    }
    if (coppice_is_empty(QUERY.nodes) && QUERY.depth != 0u)
        coppice_pop_stack(q);
}

// Inside an instance a ray goes on through the nodes while its leaves queue up, so most lanes have work in both tests.
void coppice_test_next_node(const uint q)
{
    if (!coppice_is_empty(QUERY.nodes) &&
        coppice_is_empty(QUERY.instance_block != 0u ? QUERY.queued_leaves : QUERY.leaves)) {
        COPPICE_ON_STEP(false);
        coppice_visit_node(q);
    }
    coppice_advance_leaves(q);
}

bool coppice_has_leaf_to_test(const uint q)
{
    return !coppice_is_empty(QUERY.leaves) && QUERY.instance_block != 0u;
}

// Tests at most one instance, one node and one leaf of a BLAS, and returns whether that found a candidate.
// After the end of the traversal it does nothing.
bool coppice_query_step(const uint q)
{
    coppice_find_nodes(q);
    coppice_test_next_node(q);
    bool found = false;
    if (coppice_has_leaf_to_test(q)) {
        COPPICE_ON_STEP(true);
        found = coppice_visit_leaf(q, true);
        coppice_advance_leaves(q);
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
