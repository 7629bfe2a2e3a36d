// Making the binary tree's branches. Every builder does it through these, and the collapse takes it from there.
#ifndef BRANCH_GLSL
#define BRANCH_GLSL

#include "build/plan.glsl"
#include "build/scratch.glsl"

// Each leaf brings its sorted position as a token, and each merge spends one as the new branch's index.
// So nothing is allocated, and branches lie in Morton order.
struct Cluster {
    uint name;
    uint token;
    Box box;
    Plan plan;
};

// From a name and a token.
Cluster load_cluster(const uvec2 entry)
{
    Cluster cluster = Cluster(entry.x, entry.y, load_box(entry.x), LEAF_PLAN);
    if (cluster.name >= BRANCH) {
        const uvec4 words = PLAN(cluster.name);
        cluster.plan = Plan(words.xyz, words.w);
    }
    return cluster;
}

Cluster merge(const Cluster first, const Cluster second)
{
    Cluster both = Cluster(BRANCH | second.token, first.token, unite(first.box, second.box), LEAF_PLAN);
    if ((build.flags & BUILD_LOW_MEMORY) != 0u)
        both.plan = plan_by_count(first.plan, second.plan);
    else
        both.plan = plan_by_area(first.plan, second.plan, area(both.box));

    store_box(both.name, both.box, uvec2(first.name, second.name));
    PLAN(both.name) = uvec4(both.plan.savings, both.plan.splits);
    // A plan by count has one split, meant for one budget.
    const uint width = width_of(both.plan);
    const uint together = (build.flags & BUILD_LOW_MEMORY) != 0u ? 0x1111111u * width : shared_slots(width);
    if (first.name >= BRANCH)
        LINK(first.name) = uvec2(both.name, both.plan.splits);
    if (second.name >= BRANCH)
        LINK(second.name) = uvec2(both.name, together - both.plan.splits);
    return both;
}

void mark_root(const Cluster cluster)
{
    LINK(cluster.name) = uvec2(NONE, 0u);
}

#endif
