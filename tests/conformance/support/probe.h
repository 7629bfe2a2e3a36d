/* A pipeline of shaders/rays/probe.glsl, whose logs tell which shaders ran with which records. */
#ifndef CONFORMANCE_PROBE_H
#define CONFORMANCE_PROBE_H

#include "launch.h"

/* The second miss shader logs PROBE_MISS + TAG. The hit groups that are not empty have every shader. */
enum {
    RAYGEN_GROUP,
    MISS_GROUP,
    TAGGED_MISS_GROUP,
    TRIANGLE_GROUP,
    AABB_GROUP,
    EMPTY_GROUP,
    CALLABLE_GROUP,
    PROBE_GROUPS,
    TAG = 0x10,
};

const Group *probe_groups(void);
VkRayTracingPipelineCreateInfoKHR describe_probe(void);
VkPipeline shared_probe(void);

/* Where ray_up finds a triangle, an AABB or nothing. Neither is opaque. */
enum {
    AT_TRIANGLE = 0,
    AT_AABB = 10,
    AT_NOTHING = 50,
};

/* So many stacked triangles, and the AABB. */
const AccelStruct *triangles_and_aabb(uint32_t triangles);

/* A launch of one call for each group, and the check of its logs. */
Launch plan_probe(VkPipeline pipeline);
void expect_probe_logs(const Log *logs);
void expect_probe_runs(VkPipeline pipeline);

#define RAYGEN_RAN RAN(PROBE_RAYGEN, RAYGEN_GROUP)

#endif
