/* Bullet's btDbvtBroadphase, for C. */
#ifndef COPPICE_CLI_BENCH_BULLET_H
#define COPPICE_CLI_BENCH_BULLET_H

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

struct bullet_result {
    double build_seconds; /* to insert the boxes and find their pairs */
    double move_seconds;  /* to move them all and find the pairs again */
    uint64_t pair_count;  /* after the move */
};

#ifdef HAVE_BULLET
struct bullet_result bullet_measure(const VkAabbPositionsKHR *before, const VkAabbPositionsKHR *after,
                                    uint32_t count);
#else
#define bullet_measure(before, after, count) ((struct bullet_result){0})
#endif

#ifdef __cplusplus
}
#endif

#endif
