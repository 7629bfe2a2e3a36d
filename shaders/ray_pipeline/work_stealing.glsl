// The traversal's loop. A subgroup takes as many steps as its longest ray, so a lane that has nothing left to traverse
// takes over a subtree from one that has, as Tozlu and Zhou (2025) propose for hardware. It brings each candidate to
// the lane that owns the ray, where the ray's shaders and payload are.
#ifndef COPPICE_WORK_STEALING_GLSL
#define COPPICE_WORK_STEALING_GLSL

#define COPPICE_QUERY_COUNT 2
#define COPPICE_CONSTANT_STACK_INDICES // hiding them would slow a pipeline by 3% on lavapipe
#include "trace/query.glsl"

#include "ray_pipeline/lanes.glsl"

// The first query has the lane's own ray and its hits, and takes no step. The second traverses, for any lane's ray.
const uint OWN = 0u, TRAVERSAL = 1u;

#define QUERY coppice_queries[TRAVERSAL]

// Whose ray this lane traverses, and which lanes traverse this one's.
uint owner, workers;

// Decides on OWN's candidate.
void judge_candidate();

// In a full stack a ray would find the group again through the parent links.
bool has_work_to_spare()
{
    const uint siblings = QUERY.nodes.y & 0xffu;
    return QUERY.instance_block != 0u && siblings != 0u && QUERY.depth < COPPICE_STACK_DEPTH &&
           ((siblings & (siblings - 1u)) | QUERY.depth) != 0u;
}

// A lane that `gives` returns the nodes that come after its next one, and forgets them.
uvec2 split_off_nodes(const bool gives)
{
    const uint nearest = 1u << (findMSB(QUERY.nodes.y & 0xffu) & 31);
    uvec2 rest = uvec2(QUERY.nodes.x, QUERY.nodes.y ^ nearest);
    QUERY.nodes.y = gives ? (QUERY.nodes.y & ~0xffu) | nearest : QUERY.nodes.y;
    if (gives && coppice_is_empty(rest))
        rest = COPPICE_STACKED_GROUP(TRAVERSAL, min(--QUERY.depth, COPPICE_STACK_DEPTH));
    return rest;
}

// Pairs idle lanes with those that offer work, and returns the lane that this one is to copy: itself, unless it steals.
// The first of each kind make a pair, and so do all others that are as far apart. Two rounds of that trace as fast as
// pairing every lane, and one is up to 4% slower.
uint pair_lanes(uint idle_lanes, inout uint offering_lanes)
{
    uint victim = this_lane();
    [[unroll]] for (uint i = 0u; i < 2u; i++) {
        const uint offset = within_run(findLSB(offering_lanes) - findLSB(idle_lanes));
        const uint thieves = idle_lanes & rotate_down(offering_lanes, offset);
        victim = has_this_lane(thieves) ? within_run(victim + offset) : victim;
        workers = (workers & ~thieves) | (rotate_down(workers, offset) & thieves);
        idle_lanes &= ~thieves;
        offering_lanes &= ~rotate_down(thieves, within_run(-offset));
    }
    return victim;
}

void steal_work(const bool is_idle)
{
    const bool offers = has_work_to_spare();
    const uint idle_lanes = lanes_where(is_idle);
    uint offering_lanes = lanes_where(offers);
    if (!any_run(min(idle_lanes, offering_lanes) != 0u))
        return;
    const uint victim = pair_lanes(idle_lanes, offering_lanes);
    const bool steals = victim != this_lane();

    const uvec2 nodes = from_lane(split_off_nodes(offers && !has_this_lane(offering_lanes)), victim);
    QUERY.nodes = steals ? nodes : QUERY.nodes;
    QUERY.instance_flags = from_lane(QUERY.instance_flags, victim);
    if (steals)
        QUERY.instance_flags = (QUERY.instance_flags & ~COPPICE_TESTED_FIRST) | COPPICE_LAST_INSTANCE;
    QUERY.instance_block = from_lane(QUERY.instance_block, victim);
    QUERY.structure = from_lane(QUERY.structure, victim);
    QUERY.flags = from_lane(QUERY.flags, victim);
    QUERY.tmin = from_lane(QUERY.tmin, victim);
    QUERY.tmax = from_lane(QUERY.tmax, victim);
    QUERY.ray = CoppicePreparedRay(from_lane(QUERY.ray.origin, victim), from_lane(QUERY.ray.inverse, victim),
                                   from_lane(QUERY.ray.bits, victim), from_lane(QUERY.ray.shear, victim));
    owner = from_lane(owner, victim);
}

CoppiceHit from_lane(const CoppiceHit hit, const uint lane)
{
    return CoppiceHit(from_lane(hit.t, lane), from_lane(hit.weights, lane), from_lane(hit.bits, lane),
                      from_lane(hit.primitive, lane), from_lane(hit.geometry, lane), from_lane(hit.leaf_block, lane),
                      from_lane(hit.instance_block, lane));
}

// The candidate will be found again, unless the ray has become too short. `leaves` are those from before its test.
void put_back_candidate(const uint leaves)
{
    const bool is_second = (QUERY.candidate.bits & COPPICE_HIT_SECOND) != 0u;
    QUERY.leaves.y = leaves;
    QUERY.instance_flags = (QUERY.instance_flags & ~COPPICE_TESTED_FIRST) | (is_second ? COPPICE_TESTED_FIRST : 0u);
}

// An owner judges one candidate in a step, and its workers learn at once how that has shortened or ended the ray.
void deliver_candidates(const bool has_candidate, const uint leaves)
{
    const uint ENDED = ~0u;
    const uint finders = lanes_where(has_candidate) & workers;
    const uint finder = finders != 0u ? findLSB(finders) : this_lane();
    coppice_queries[OWN].candidate = from_lane(QUERY.candidate, finder);
    if (finders != 0u)
        judge_candidate();

    const bool has_ended = coppice_queries[OWN].instance_flags != 0u;
    const uint answer = from_lane(has_ended ? ENDED : finder, owner);
    QUERY.tmax = from_lane(coppice_queries[OWN].tmax, owner);
    if (steals_work != 0u && has_candidate && answer != this_lane())
        put_back_candidate(leaves);
    if (answer == ENDED)
        coppice_finish(TRAVERSAL);
}

void test_next_leaf()
{
    // This changes no ray's flags, but spares the code for those that no ray has.
    QUERY.flags = (QUERY.flags & possible_ray_flags) | pipeline_ray_flags;
    CoppiceHit undefined; // as in run_shaders
    QUERY.candidate = undefined;
    const uint leaves = QUERY.leaves.y;
    const bool has_candidate = coppice_has_leaf_to_test(TRAVERSAL) && coppice_visit_leaf(TRAVERSAL, false);
    if (any_lane(has_candidate))
        deliver_candidates(has_candidate, leaves);
    coppice_advance_leaves(TRAVERSAL);
}

// All lanes of the subgroup come here together. One without a ray has a null TLAS.
void traverse(const uvec2 tlas, const uint flags, const uint mask, const vec3 origin, const float tmin,
              const vec3 direction, const float tmax)
{
    coppice_query_initialize(TRAVERSAL, tlas, flags, mask, origin, tmin, direction, tmax);
    coppice_queries[OWN] = QUERY;
    coppice_queries[OWN].instance_flags = 0u; // until the ray is ended
    coppice_set_world(OWN, 0u, tlas, origin, direction);
    coppice_commit_nothing(OWN, 0u, tmax);
    owner = this_lane();
    workers = 1u << this_lane();

    // The first step is harmless without a ray. NVIDIA's compiler would copy a test at the loop's top to its end.
    bool is_busy = true;
    do {
        coppice_find_nodes(TRAVERSAL);
        if (steals_work != 0u)
            steal_work(!is_busy);
        coppice_test_next_node(TRAVERSAL);
        test_next_leaf();
        is_busy = coppice_query_continues(TRAVERSAL);
    } while (any_lane(is_busy));
}

#undef QUERY

#endif
