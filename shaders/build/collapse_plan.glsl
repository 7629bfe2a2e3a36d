// Planning the collapse into wide nodes while the binary tree is built.
//
// A subtree is given a budget: the slots that it fills in the wide node above it. With a budget of one it is
// a wide node itself, and shares its width between its two children; with more, it shares that budget.
// A plan says, for each budget from 1 to 7, what the first child gets.
#ifndef COLLAPSE_PLAN_GLSL
#define COLLAPSE_PLAN_GLSL

#include "coppice/format.h"
#include "lib/kernel.glsl"

struct CollapsePlan {
    // For budgets 2 to 7, how much less node area the subtree needs than with a budget of one. Only
    // differences matter, so the top halves of floats are precise enough.
    uvec3 savings;
    uint splits; // a nibble for each budget, and then the width
};

const float IMPOSSIBLE = -1e38;
// Each half of a word is IMPOSSIBLE, rounded to 16 bits.
const CollapsePlan LEAF_PLAN = CollapsePlan(uvec3(0xfe97fe97u), 1u << 28);

uint width_of(const CollapsePlan plan)
{
    return plan.splits >> 28;
}

uint nibble_for(const uint nibbles, const uint budget)
{
    return (nibbles >> (4u * (budget - 1u))) & 0xfu;
}

float saving(const CollapsePlan plan, const uint budget)
{
    if (budget == 1u)
        return 0.0;
    const uint word = plan.savings[budget / 2u - 1u];
    return uintBitsToFloat(budget % 2u == 0u ? word << 16 : word & 0xffff0000u);
}

// Rounds to the top half of a float, and puts that where `saving` reads it.
#define PACK_SAVING(saved, budget) (((floatBitsToUint(saved) + 0x8000u) >> 16) << (16u * ((budget) % 2u)))

// A nibble for each budget: what the two children get together.
uint shared_slots(const uint width)
{
    const uint kept = ~0u >> (32u - 4u * width);
    return ((0x7654320u & kept) | ((0x1111111u * width) & ~kept)) | width;
}

// The least total area of wide nodes, as the SAH asks (Ylitie, Karras and Laine 2017), with every budget used in full.
// So only a node whose children are all leaves has an empty slot, which bounds the nodes by 4/7 of the leaves.
CollapsePlan plan_by_area(const CollapsePlan first, const CollapsePlan second, const float area)
{
    const uint width = min(width_of(first) + width_of(second), COPPICE_WIDTH);
    float best[COPPICE_WIDTH + 1u], whole = 0.0;
    uint splits = 0u, split = 0u;
    [[unroll]] for (uint budget = 2u; budget <= COPPICE_WIDTH; budget++) {
        uint choice = 1u;
        best[budget] = saving(second, budget - 1u);
        // Mesa unrolls a nest of loops only if each has a fixed count.
        [[unroll]] for (uint first_budget = 2u; first_budget < COPPICE_WIDTH; first_budget++) {
            if (first_budget >= budget)
                continue;
            const float sum = saving(first, first_budget) + saving(second, budget - first_budget);
            choice = sum > best[budget] ? first_budget : choice;
            best[budget] = max(best[budget], sum);
        }
        split = budget <= width ? choice : split;
        whole = budget <= width ? best[budget] : whole;
        splits |= budget < COPPICE_WIDTH ? split << (4u * (budget - 1u)) : 0u;
    }

    CollapsePlan plan = CollapsePlan(uvec3(0u), splits | split | (width << 28));
    [[unroll]] for (uint budget = 2u; budget < COPPICE_WIDTH; budget++) {
        const float saved = budget <= width ? clamp(area - whole + best[budget], -1e36, 1e36) : IMPOSSIBLE;
        plan.savings[budget / 2u - 1u] |= PACK_SAVING(saved, budget);
    }
    return plan;
}

// Few nodes: a subtree stays open until the two no longer fit, and then the wider becomes a node. So each node
// but the root has at least five children, which bounds the nodes by 1/4 of the leaves.
CollapsePlan plan_by_count(const CollapsePlan first, const CollapsePlan second)
{
    uvec2 widths = uvec2(width_of(first), width_of(second));
    [[unroll]] for (uint i = 0u; i < 2u; i++) {
        if (widths.x + widths.y > COPPICE_WIDTH)
            widths = widths.x > widths.y ? uvec2(1u, widths.y) : uvec2(widths.x, 1u);
    }
    return CollapsePlan(uvec3(0u), (0x1111111u * widths.x) | ((widths.x + widths.y) << 28));
}

#endif
