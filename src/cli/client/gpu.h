/* A device and one command buffer, as any application of ray queries would make them. */
#ifndef COPPICE_CLI_CLIENT_GPU_H
#define COPPICE_CLI_CLIENT_GPU_H

#include "cli/client/instance.h"

/* Null where the device lacks the extension. */
#define GPU_EXTENSION_FUNCTIONS(X)                                                                           \
    X(CmdBuildAccelerationStructuresKHR)                                                                     \
    X(CmdCopyAccelerationStructureKHR)                                                                       \
    X(CmdCopyAccelerationStructureToMemoryKHR)                                                               \
    X(CmdCopyMemoryToAccelerationStructureKHR)                                                               \
    X(CmdTraceRaysKHR)                                                                                       \
    X(CmdWriteAccelerationStructuresPropertiesKHR)                                                           \
    X(CreateAccelerationStructureKHR)                                                                        \
    X(CreateRayTracingPipelinesKHR)                                                                          \
    X(DestroyAccelerationStructureKHR)                                                                       \
    X(GetAccelerationStructureBuildSizesKHR)                                                                 \
    X(GetAccelerationStructureDeviceAddressKHR)                                                              \
    X(GetPipelineExecutablePropertiesKHR)                                                                    \
    X(GetPipelineExecutableStatisticsKHR)                                                                    \
    X(GetRayTracingShaderGroupHandlesKHR)

struct gpu {
    const struct physical_device *physical_device;
    VkDevice device;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkQueryPool timestamps;
    uint32_t family;
    uint32_t timestamp_bits;
    bool uses_ray_pipelines; /* it has ray pipelines enabled in place of ray queries */
#define DECLARE(name) PFN_vk##name name;
    GPU_EXTENSION_FUNCTIONS(DECLARE)
#undef DECLARE
};

struct gpu gpu_create(const struct physical_device *physical_device, enum provider provider,
                      bool use_ray_pipelines);
void gpu_destroy(struct gpu *gpu);

/* The seconds that it takes to create another device: with ray queries on the layer, and with no ray tracing
 * on the driver. */
double gpu_time_creation(const struct gpu *gpu);

/* Starts recording `commands`, which will see everything that earlier ones wrote. */
void gpu_begin(const struct gpu *gpu);

/* Submits them and waits. Returns the seconds that they took on the device. */
double gpu_finish(const struct gpu *gpu);

/* For commands that gpu_repeat may submit again. */
void gpu_begin_repeatable(const struct gpu *gpu);
double gpu_repeat(const struct gpu *gpu);

VkQueryPool gpu_create_queries(const struct gpu *gpu, VkQueryType type, uint32_t count);
void gpu_read_queries(const struct gpu *gpu, VkQueryPool pool, uint32_t count, uint64_t *values);

#endif
