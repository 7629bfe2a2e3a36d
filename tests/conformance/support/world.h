/* The broad phase on a device without the layer, and the brute force that it must equal. */
#ifndef CONFORMANCE_WORLD_H
#define CONFORMANCE_WORLD_H

#include "buffer.h"
#include "coppice/broadphase.h"

/* An AABB, and a word after it for the stride to skip. */
typedef struct Body {
    float low[3], high[3];
    uint32_t padding;
} Body;

typedef struct World {
    CoppiceDevice *library;
    uint32_t logged_errors;
    CoppiceBroadphase broadphase;
    Buffer aabbs, scratch;
    const Body *bodies;
} World;

typedef struct Pairs {
    uint64_t count;
    CoppicePair *items; /* those that fitted, sorted */
} Pairs;

/* Each pushes a device without the layer, until the test ends. The first leaves the builder to the
 * library. */
World *world_create(void);
World *world_create_with(CoppiceBuilder builder);
World *world_on_this_device(CoppiceBuilder builder);
/* For the commands being recorded. */
CoppiceRecorder *world_recorder(World *world);

/* The world keeps `bodies`, and a refit reads what the test has changed in them. */
void world_build(World *world, const Body *bodies, uint32_t count);
void world_refit(World *world);
/* All of world_build but the command. */
void world_plan(World *world, const Body *bodies, uint32_t count);

/* With `rays`, the pairs of a ray and an AABB; with NULL, those of two AABBs. */
Pairs find_pairs(World *world, const CoppiceRay *rays, uint32_t ray_count, uint32_t capacity);
Pairs brute_force_pairs(const World *world, const CoppiceRay *rays, uint32_t ray_count);
/* Requires that the two agree, and returns the count. */
uint64_t expect_pairs(World *world, const CoppiceRay *rays, uint32_t ray_count);

int compare_pairs(const void *a, const void *b);

#endif
