/* The part of the test layer that makes the driver report what others do, and notes what reaches it. */
#ifndef CONFORMANCE_MOCK_DRIVER_H
#define CONFORMANCE_MOCK_DRIVER_H

#include "layer/core/newer_vulkan.h"
#include "test_layer.h"

#include <stdatomic.h>
#include <stdbool.h>

/* An extension and a struct that are newer than any header. The driver lists the one, and looks for the
 * other. */
#define FUTURE_EXTENSION "VK_EXT_not_yet_written"
#define FUTURE_TYPE ((VkStructureType)1999999000)

typedef struct FutureFeatures {
    VkStructureType sType;
    const void *pNext;
    uint32_t words[40];
} FutureFeatures;

typedef struct MockDriver {
    /* Unless the maximum is 0, the subgroup sizes that are reported. A shader with subgroup operations that
     * requires none of several sizes is not compiled. */
    uint32_t min_subgroup_size, subgroup_size, max_subgroup_size;
    bool cannot_require_size;
    /* It claims inheritedConditionalRendering. lavapipe does not, though it acts so. */
    bool inherits_conditions;
    /* The commands of VK_KHR_device_address_commands are noted, and not run. */
    bool notes_address_commands;
    /* A buffer with a device address can be neither imported nor exported. */
    bool shares_no_addresses;
    uint32_t api_version; /* unless 0 */

    /* Of shaders with subgroup operations. */
    atomic_uint kernels, kernels_refused, kernels_that_reconverge;
    atomic_uint required_size;
    uint32_t linked_size;         /* that the latest ray tracing pipeline required, or 0 */
    atomic_uint shared_variables; /* of other shaders */
    /* Structs, extensions and capabilities. */
    atomic_uint ray_tracing_seen;
    atomic_uint vertex_buffer_usage; /* of the latest buffer that has that usage */
    FutureFeatures future;
    uint32_t graph_nodes; /* of the latest execution graph */
    /* Of the latest pipeline cache, and how many pipelines went through any. */
    size_t cache_data_size;
    atomic_uint cached_pipelines;
    /* Of the latest such command: its name, and the flags of its last two ranges, or twice of its only one.
     */
    const char *address_command;
    VkAddressCommandFlagsKHR address_flags[2];
    VkMemoryRangeBarrierKHR range_barrier;
    VkPipelineStageFlags2 marker_stage;
} MockDriver;

extern MockDriver mock;

#endif
