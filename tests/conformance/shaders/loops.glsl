// Shapes of the loop over candidates, which tests/unit/spirv/loops.c lowers. Those whose macro ends in COMP are also
// run: they do what query.comp does, and spoil the report if a counter of theirs is wrong.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_vote : require
#include "query.glsl"

layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

#ifdef DERIVATIVE
#define INDEX uint(gl_FragCoord.x)
#else
layout(local_size_x = 64) in;
#define INDEX gl_GlobalInvocationID.x
#endif

#define PROCEED rayQueryProceedEXT(query)
#define CONSIDER consider(query, ray, report)
#define COUNT report.candidate_count
#define IS_LAST (COUNT == ray.terminate_at)

bool any_lane(bool condition)
{
    return subgroupAny(condition);
}

const uint STARTED = 1, FINISHED = 2;

bool tracked_proceed(rayQueryEXT query, inout uint state)
{
    bool more = false;
    if (state == STARTED) {
        more = PROCEED;
        state = more ? STARTED : FINISHED;
    }
    return more;
}

// Returns whether its counters are right.
bool run_loop(rayQueryEXT query, Ray ray, inout Report report)
{
#if defined(PLAIN)
    while (PROCEED)
        CONSIDER;

#elif defined(COUNTED_COMP)
    uint trips = 0, even = 0;
    for (; PROCEED; trips++) {
        CONSIDER;
        if (IS_LAST)
            break;
        if (COUNT % 2 == 1)
            continue;
        even++;
    }
    return trips == COUNT - uint(COUNT != 0 && IS_LAST) && even == trips / 2;

#elif defined(BUDGET_COMP)
    // As naga bounds its loops and tracks its queries.
    uvec2 budget = uvec2(1, 2);
    uint state = STARTED;
    while (true) {
        if (budget == uvec2(0))
            break;
        budget -= uvec2(budget.y == 0, 1);
        bool more = tracked_proceed(query, state);
        if (!more)
            break;
        CONSIDER;
    }
    return budget.y == 1 - COUNT && state == FINISHED;

#elif defined(BOUNDED_COMP)
    uint tests = 0, limit = ray.terminate_at == 0 ? ~0u : ray.terminate_at;
    while (tests++ < limit && PROCEED)
        CONSIDER;
    return tests == COUNT + 1;

#elif defined(RETURNING_COMP)
    for (uint trips = 1;; trips++) {
        if (PROCEED) {
            CONSIDER;
            if (IS_LAST)
                return trips == COUNT;
        } else {
            return trips == COUNT + 1;
        }
    }

#elif defined(FLAGGED_COMP)
    uint trips = 0;
    bool more;
    do {
        more = PROCEED;
        if (more)
            CONSIDER;
        trips++;
    } while (more);
    return trips == COUNT + 1;

#elif defined(ROTATED_COMP)
    // As dxil-spirv has it.
    uint before, trips = 0, seen;
    if (PROCEED) {
        do {
            before = trips++;
            CONSIDER;
            if (IS_LAST)
                break;
        } while (PROCEED);
        seen = before + trips;
    } else {
        seen = ~ray.mask;
    }
    return seen == (COUNT == 0 ? ~ray.mask : 2 * COUNT - 1);

#elif defined(NESTED)
    while (PROCEED) {
        rayQueryEXT inner;
        start(inner, scene, ray);
        while (rayQueryProceedEXT(inner))
            rayQueryConfirmIntersectionEXT(inner);
        CONSIDER;
    }

#elif defined(EMPTY)
    while (PROCEED) {
    }
#elif defined(VOTE)
    while (PROCEED)
        if (any_lane(COUNT == 0))
            CONSIDER;
#elif defined(BARRIER)
    while (PROCEED) {
        CONSIDER;
        barrier();
    }
#elif defined(DERIVATIVE)
    while (PROCEED)
        if (dFdx(rayQueryGetIntersectionTEXT(query, false)) > 0)
            CONSIDER;
#elif defined(ATOMIC_HEAD)
    while (atomicAdd(candidate_total, 1) < 100 && PROCEED)
        CONSIDER;
#elif defined(POLLING_HEAD)
    while (candidate_total < 100 && PROCEED)
        CONSIDER;
#elif defined(GETTER_IN_HEAD)
    while (rayQueryGetIntersectionTypeEXT(query, true) == 0 && PROCEED)
        CONSIDER;
#elif defined(CONTINUE_IN_SWITCH)
    while (PROCEED) {
        switch (rayQueryGetIntersectionPrimitiveIndexEXT(query, false)) {
        case 1:
            continue;
        case 2:
            COUNT++;
        }
        CONSIDER;
    }
#elif defined(INNER_LOOP)
    while (PROCEED)
        for (uint i = 0; i < ray.mask; i++)
            CONSIDER;
#elif defined(LONG_BODY)
#define FOUR(statement) statement; statement; statement; statement
    while (PROCEED) {
        CONSIDER;
        FOUR(FOUR(FOUR(FOUR(candidates[ray.mask++].previous ^= ray.flags / ray.mask))));
    }
#elif defined(TWO_PROCEEDS)
    while (PROCEED)
        if (PROCEED)
            CONSIDER;
#elif defined(OTHER_GUARD)
    rayQueryEXT other;
    start(other, scene, ray);
    if (rayQueryProceedEXT(other)) {
        do
            CONSIDER;
        while (PROCEED);
    }
#endif
    return true;
}

void main()
{
    Ray ray = rays[INDEX];
    Report report = empty_report();
    rayQueryEXT query;
    start(query, scene, ray);
    bool is_right = run_loop(query, ray, report);
    finish(query, INDEX, report);
    if (!is_right)
        reports[INDEX].committed.kind = ~0u;
}
