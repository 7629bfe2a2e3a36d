/* The words for expected hits. Wherever a top level is not asked for, a bottom level will do. */
#ifndef CONFORMANCE_EXPECT_H
#define CONFORMANCE_EXPECT_H

#include "trace.h"

/* The structure holds its contents: a ray at each primitive finds it, and probing rays agree with the oracle.
 */
void expect_scene(const Structure *structure);
/* The same for a structure with nothing to hit. */
void expect_empty(const Structure *structure);

/* Each ray's candidates and committed hit agree with the oracle. Returns how many crossings were certain. */
uint32_t expect_rays(const Structure *structure, uint32_t count, const Ray *rays);
uint32_t expect_results(const Structure *top, uint32_t count, const Ray *rays, const Result *results);
/* The same where hits may be lost: every one that is reported is real. */
void expect_real_hits(const Structure *top, uint32_t count, const Ray *rays);

/* These take no word from the oracle. */
Hit expect_hit(const Structure *structure, Ray ray, uint32_t primitive, float t);
void expect_miss(const Structure *structure, Ray ray);
void expect_candidates(const Structure *structure, Ray ray, uint32_t count);

/* Rays aimed at random primitives and near them: a mix of opaque, listing and choosy ones. */
Ray *probing_rays(const Structure *top, uint32_t count);

#endif
