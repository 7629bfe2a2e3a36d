/* Assertions on hits. A parameter that is not named `tlas` may also be a BLAS. */
#ifndef CONFORMANCE_EXPECT_H
#define CONFORMANCE_EXPECT_H

#include "trace.h"

/* The acceleration structure holds its contents: a ray at each primitive finds it, and sample rays agree with
 * the oracle. */
void expect_scene(const AccelStruct *accel_struct);
/* The same for an acceleration structure with nothing to hit. */
void expect_empty(const AccelStruct *accel_struct);

/* Each ray's candidates and committed hit agree with the oracle. Returns how many intersections were
 * certain. */
uint32_t expect_rays(const AccelStruct *accel_struct, uint32_t count, const Ray *rays);
uint32_t expect_results(const AccelStruct *tlas, uint32_t count, const Ray *rays, const Result *results);
/* The same where hits may be lost: every one that is reported is real. */
void expect_real_hits(const AccelStruct *tlas, uint32_t count, const Ray *rays);

/* These do not use the oracle. */
Hit expect_hit(const AccelStruct *accel_struct, Ray ray, uint32_t primitive, float t);
void expect_miss(const AccelStruct *accel_struct, Ray ray);
void expect_candidates(const AccelStruct *accel_struct, Ray ray, uint32_t count);

/* Rays aimed at random primitives and near them: a mix of opaque rays, rays that accept no candidate, and
 * rays that accept some. */
Ray *sample_rays(const AccelStruct *tlas, uint32_t count);

#endif
