#include "cli/bench/tracer.h"

#include "cli/bench/ray.h"

#include "bench_trace_comp.h"
#include "bench_trace_rchit.h"
#include "bench_trace_rgen.h"
#include "bench_trace_rmiss.h"

struct constants {
    VkDeviceAddress rays, hits;
};

static const struct shader query_shader = {VK_SHADER_STAGE_COMPUTE_BIT, bench_trace_comp,
                                           sizeof(bench_trace_comp)};

static const struct shader pipeline_shaders[RAY_PIPELINE_SHADERS] = {
    {VK_SHADER_STAGE_RAYGEN_BIT_KHR, bench_trace_rgen, sizeof(bench_trace_rgen)},
    {VK_SHADER_STAGE_MISS_BIT_KHR, bench_trace_rmiss, sizeof(bench_trace_rmiss)},
    {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, bench_trace_rchit, sizeof(bench_trace_rchit)},
};

static void create_sbt(const struct gpu *gpu, struct tracer *tracer)
{
    /* Vulkan fixes a handle's size at 32 bytes, and lets no device align records more coarsely. */
    enum {
        HANDLE_SIZE = 32
    };
    uint8_t table[RAY_PIPELINE_SHADERS][ALIGNMENT] = {0};
    for (uint32_t i = 0; i < RAY_PIPELINE_SHADERS; i++)
        CHECK(gpu->GetRayTracingShaderGroupHandlesKHR(gpu->device, tracer->pipeline.handle, i, 1, HANDLE_SIZE,
                                                      table[i]));
    tracer->sbt = buffer_upload(gpu, table, sizeof(table));
    for (size_t i = 0; i < RAY_PIPELINE_SHADERS; i++)
        tracer->groups[i] =
            (VkStridedDeviceAddressRegionKHR){tracer->sbt.address + i * ALIGNMENT, HANDLE_SIZE, HANDLE_SIZE};
}

struct tracer tracer_create(const struct gpu *gpu, uint32_t side)
{
    struct tracer tracer = {
        .pipeline = pipeline_create(gpu, gpu->uses_ray_pipelines ? pipeline_shaders : &query_shader,
                                    sizeof(struct constants)),
        .side = side,
        .hits = buffer_create(gpu, sizeof(struct hit) * side * side),
    };
    if (gpu->uses_ray_pipelines)
        create_sbt(gpu, &tracer);
    return tracer;
}

void tracer_destroy(const struct gpu *gpu, const struct tracer *tracer)
{
    buffer_destroy(gpu, &tracer->sbt);
    buffer_destroy(gpu, &tracer->hits);
    pipeline_destroy(gpu, &tracer->pipeline);
}

void tracer_record(const struct gpu *gpu, const struct tracer *tracer, const struct buffer *rays)
{
    pipeline_bind(gpu, &tracer->pipeline, &(struct constants){rays->address, tracer->hits.address});
    /* A launch of one dimension keeps neighbours in the buffer together, as the workgroups do. */
    if (gpu->uses_ray_pipelines)
        gpu->CmdTraceRaysKHR(gpu->commands, &tracer->groups[0], &tracer->groups[1], &tracer->groups[2],
                             &(VkStridedDeviceAddressRegionKHR){0}, tracer->side * tracer->side, 1, 1);
    else
        vkCmdDispatch(gpu->commands, tracer->side / BLOCK_SIDE, tracer->side / BLOCK_SIDE, 1);
}

uint32_t tracer_statistics(const struct gpu *gpu, const struct tracer *tracer,
                           VkPipelineExecutableStatisticKHR *statistics, uint32_t capacity)
{
    if (!gpu->physical_device->has_statistics)
        return 0;
    VkPipelineInfoKHR pipeline = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                  .pipeline = tracer->pipeline.handle};
    uint32_t executables = 0;
    if (gpu->GetPipelineExecutablePropertiesKHR(gpu->device, &pipeline, &executables, NULL) < 0 ||
        !executables)
        return 0;

    VkPipelineExecutableInfoKHR executable = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                              .pipeline = pipeline.pipeline};
    for (uint32_t i = 0; i < capacity; i++)
        statistics[i] =
            (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    return gpu->GetPipelineExecutableStatisticsKHR(gpu->device, &executable, &capacity, statistics) < 0
               ? 0
               : capacity;
}
