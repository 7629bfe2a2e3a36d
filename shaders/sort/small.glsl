// Batcher's bitonic sort of up to a tile's words in shared memory.
#ifndef SORT_SMALL_GLSL
#define SORT_SMALL_GLSL

#include "lib/kernel.glsl"

shared uint small_keys[TILE];

// By a whole workgroup. Every comparison puts the lesser first, so keys past `count` can be left out.
void sort_small_keys(const uint count)
{
    const uint pairs = (1u << (findMSB(max(count, 1u) - 1u) + 1)) / 2u;
    for (uint size = 1u; size < count; size *= 2u) {
        for (uint gap = size; gap > 0u; gap /= 2u) {
            barrier();
            for (uint pair = THREAD; pair < pairs; pair += GROUP_SIZE) {
                const uint i = pair + (pair & -gap), j = i ^ (gap == size ? 2u * gap - 1u : gap);
                if (j < count) {
                    const uint a = small_keys[i], b = small_keys[j];
                    small_keys[i] = min(a, b);
                    small_keys[j] = max(a, b);
                }
            }
        }
    }
    barrier();
}

#endif
