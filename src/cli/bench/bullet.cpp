#include "cli/bench/bullet.h"

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <chrono>
#include <vector>

static double seconds_now()
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

static btVector3 low(const VkAabbPositionsKHR &box)
{
    return {box.minX, box.minY, box.minZ};
}

static btVector3 high(const VkAabbPositionsKHR &box)
{
    return {box.maxX, box.maxY, box.maxZ};
}

/* Bullet also keeps pairs that are only near, or that overlapped earlier. */
static uint64_t count_true_pairs(btOverlappingPairCache &cache)
{
    const btBroadphasePairArray &pairs = cache.getOverlappingPairArray();
    uint64_t count = 0;
    for (int i = 0; i < pairs.size(); i++) {
        const btBroadphaseProxy *a = pairs[i].m_pProxy0, *b = pairs[i].m_pProxy1;
        count += TestAabbAgainstAabb2(a->m_aabbMin, a->m_aabbMax, b->m_aabbMin, b->m_aabbMax);
    }
    return count;
}

bullet_result bullet_measure(const VkAabbPositionsKHR *before, const VkAabbPositionsKHR *after,
                             uint32_t count)
{
    btDbvtBroadphase broadphase;
    /* One search of the tree against itself, in place of one for each box that moves. */
    broadphase.m_deferedcollide = true;
    std::vector<btBroadphaseProxy *> proxies(count);

    const double start = seconds_now();
    for (uint32_t i = 0; i < count; i++)
        proxies[i] = broadphase.createProxy(low(before[i]), high(before[i]), 0, nullptr, 1, 1, nullptr);
    broadphase.calculateOverlappingPairs(nullptr);
    const double built = seconds_now();
    for (uint32_t i = 0; i < count; i++)
        broadphase.setAabb(proxies[i], low(after[i]), high(after[i]), nullptr);
    broadphase.calculateOverlappingPairs(nullptr);
    const double moved = seconds_now();

    const uint64_t pair_count = count_true_pairs(*broadphase.getOverlappingPairCache());
    /* destroyProxy would go through all the pairs for each. */
    for (btBroadphaseProxy *proxy : proxies)
        btAlignedFree(proxy);
    return {built - start, moved - built, pair_count};
}
