#include "cli/bench/tracer.h"

#include "cli/bench/ray.h"

#include "bench_trace_comp.h"
#include "bench_trace_rchit.h"
#include "bench_trace_rgen.h"
#include "bench_trace_rmiss.h"

struct constants {
    VkDeviceAddress rays, hits;
};

static struct pipeline create_pipeline(const struct gpu *gpu)
{
    VkPipelineCreateFlags flags =
        gpu->physical_device->has_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR : 0;
    if (!gpu->uses_ray_pipelines)
        return compute_pipeline_create(gpu, SHADER(bench_trace_comp), sizeof(struct constants), flags);
    struct ray_shaders shaders = {
        .raygen = SHADER(bench_trace_rgen),
        .misses = &SHADER(bench_trace_rmiss),
        .miss_count = 1,
        .closest_hits = &SHADER(bench_trace_rchit),
        .hit_count = 1,
        .recursion_depth = 1,
    };
    return ray_pipeline_create(gpu, &shaders, sizeof(struct constants), flags);
}

struct tracer tracer_create(const struct gpu *gpu, uint32_t side)
{
    return (struct tracer){
        .pipeline = create_pipeline(gpu),
        .side = side,
        .hits = buffer_create(gpu, sizeof(struct hit) * side * side),
    };
}

void tracer_destroy(const struct gpu *gpu, const struct tracer *tracer)
{
    buffer_destroy(gpu, &tracer->hits);
    pipeline_destroy(gpu, &tracer->pipeline);
}

void tracer_record(const struct gpu *gpu, const struct tracer *tracer, const struct buffer *rays)
{
    pipeline_bind(gpu, &tracer->pipeline, &(struct constants){rays->address, tracer->hits.address});
    /* A launch of one dimension keeps neighbours in the buffer together, as the workgroups do. */
    if (gpu->uses_ray_pipelines)
        ray_pipeline_trace(gpu, &tracer->pipeline, tracer->side * tracer->side, 1);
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
