#include "cli/bench/paths/pipelines.h"

#include "cli/bench/ray.h"
#include "cli/common/command.h"
#include "os/clock.h"

#include "bench_paths_cut_out_rahit.h"
#include "bench_paths_layered_rchit.h"
#include "bench_paths_material_rchit.h"
#include "bench_paths_path_comp_1.h"
#include "bench_paths_path_comp_256.h"
#include "bench_paths_path_comp_64.h"
#include "bench_paths_path_comp_8.h"
#include "bench_paths_path_rgen.h"
#include "bench_paths_sky_rmiss.h"
#include "bench_paths_sun_rmiss.h"

#include <stdlib.h>

struct constants {
    float salt;
    uint32_t material;
    VkBool32 cut_out;
};

static const VkSpecializationMapEntry constant_map[] = {
    {CONSTANT_SALT, offsetof(struct constants, salt), sizeof(float)},
    {CONSTANT_MATERIAL, offsetof(struct constants, material), sizeof(uint32_t)},
    {CONSTANT_CUT_OUT, offsetof(struct constants, cut_out), sizeof(VkBool32)},
};

/* One of 2^26 floats from 2^100 up. */
static float new_salt(void)
{
    uint64_t random = (uint64_t)(1e9 * os_clock_seconds());
    float mantissa = random_between(&random, 1, 2);
    return ldexpf(mantissa, 100 + (int)random_below(&random, 8));
}

static struct shader specialize(struct shader shader, const struct constants *constants)
{
    shader.specialization =
        (VkSpecializationInfo){LENGTH(constant_map), constant_map, sizeof(*constants), constants};
    return shader;
}

static struct pipeline create_with_queries(const struct gpu *gpu, uint32_t step,
                                           const struct constants *constants)
{
    const struct shader shaders[MATERIAL_STEPS] = {
        SHADER(bench_paths_path_comp_1),
        SHADER(bench_paths_path_comp_8),
        SHADER(bench_paths_path_comp_64),
        SHADER(bench_paths_path_comp_256),
    };
    return compute_pipeline_create(gpu, specialize(shaders[step], constants), sizeof(struct path_frame), 0);
}

static struct pipeline create_with_ray_stages(const struct gpu *gpu, struct shader material,
                                              uint32_t materials, const struct constants *constants)
{
    struct constants *own_constants = allocate(materials, sizeof(*own_constants));
    struct shader *closest_hits = allocate(materials, sizeof(*closest_hits));
    for (uint32_t i = 0; i < materials; i++) {
        own_constants[i] = *constants;
        own_constants[i].material = i;
        closest_hits[i] = specialize(material, &own_constants[i]);
    }
    const struct shader misses[] = {specialize(SHADER(bench_paths_sky_rmiss), constants),
                                    specialize(SHADER(bench_paths_sun_rmiss), constants)};
    struct shader any_hit = specialize(SHADER(bench_paths_cut_out_rahit), constants);
    struct ray_shaders shaders = {
        .raygen = specialize(SHADER(bench_paths_path_rgen), constants),
        .misses = misses,
        .miss_count = LENGTH(misses),
        .closest_hits = closest_hits,
        .hit_count = materials,
        .any_hit = constants->cut_out ? &any_hit : NULL,
        .recursion_depth = PATH_RECURSION_DEPTH,
    };
    struct pipeline pipeline = ray_pipeline_create(gpu, &shaders, sizeof(struct path_frame), 0);
    free(closest_hits);
    free(own_constants);
    return pipeline;
}

struct pipeline path_pipeline_create(const struct gpu *gpu, struct path_variant variant)
{
    struct constants constants = {.salt = new_salt(), .cut_out = variant.cut_out};
    return variant.ray_pipeline ? create_with_ray_stages(gpu, SHADER(bench_paths_material_rchit),
                                                         material_count(variant.step), &constants)
                                : create_with_queries(gpu, variant.step, &constants);
}

struct pipeline large_pipeline_create(const struct gpu *gpu, uint32_t hit_shaders)
{
    return create_with_ray_stages(gpu, SHADER(bench_paths_layered_rchit), hit_shaders,
                                  &(struct constants){.salt = new_salt()});
}

void path_pipeline_record(const struct gpu *gpu, const struct pipeline *pipeline,
                          const struct path_frame *frame, uint32_t side)
{
    pipeline_bind(gpu, pipeline, frame);
    if (gpu->uses_ray_pipelines)
        ray_pipeline_trace(gpu, pipeline, side, side);
    else
        vkCmdDispatch(gpu->commands, side / BLOCK_SIDE, side / BLOCK_SIDE, 1);
}
