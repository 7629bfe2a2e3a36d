/* Prepares the dispatch of a linked ray tracing pipeline, as shaders/shared/ray_pipeline.h lays it out. */
#ifndef COPPICE_ACCEL_LAUNCH_H
#define COPPICE_ACCEL_LAUNCH_H

#include "coppice/coppice.h"

typedef enum AccelLaunchKind {
    ACCEL_LAUNCH_DIRECT,
    ACCEL_LAUNCH_INDIRECT_SIZE,    /* `indirect` has a VkTraceRaysIndirectCommandKHR */
    ACCEL_LAUNCH_INDIRECT_COMMAND, /* `indirect` has a VkTraceRaysIndirectCommand2KHR */
} AccelLaunchKind;

typedef struct AccelLaunchInfo {
    AccelLaunchKind kind;
    VkTraceRaysIndirectCommand2KHR command; /* as far as the host knows it */
    VkDeviceAddress indirect;
} AccelLaunchInfo;

/* The group counts are zero if the launch is empty, or is indirect and too large. */
typedef struct AccelLaunch {
    VkDeviceAddress address;          /* of the Launch, for the shader */
    VkDispatchIndirectCommand groups; /* of a direct launch */
    VkBuffer indirect_buffer;         /* where those of any other are */
    VkDeviceSize indirect_offset;
} AccelLaunch;

/* For an indirect launch it records a kernel, whose reads the caller synchronizes as indirect command reads.
 * A failure is logged. */
VkResult accel_prepare_launch(CoppiceRecorder *recorder, const AccelLaunchInfo *info, AccelLaunch *launch);

#endif
