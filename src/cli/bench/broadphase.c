#include "cli/bench/broadphase.h"

#include "cli/bench/aabb_scene.h"
#include "cli/bench/bullet.h"
#include "cli/client/buffer.h"
#include "cli/common/command.h"
#include "cli/common/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PAIR_CAPACITY_PER_AABB = 16
};

/* What a row records, in this order. */
enum step {
    BUILD = 1,
    REFIT = 2,
    BOX_PAIRS = 4,
    RAY_PAIRS = 8,
};

enum {
    ROW_BUILD,
    ROW_BOX_PAIRS,
    ROW_RAY_PAIRS,
    ROW_BUILD_AND_PAIRS,
    ROW_REFIT,
    ROW_REFIT_AND_PAIRS,
    ROW_COUNT,
};

static const struct {
    const char *name, *key;
    unsigned steps;
} rows[ROW_COUNT] = {
    [ROW_BUILD] = {"build", "build_ms", BUILD},
    [ROW_BOX_PAIRS] = {"box pairs", "box_pairs_ms", BOX_PAIRS},
    [ROW_RAY_PAIRS] = {"ray pairs", "ray_pairs_ms", RAY_PAIRS},
    [ROW_BUILD_AND_PAIRS] = {"build and box pairs", "build_and_pairs_ms", BUILD | BOX_PAIRS},
    [ROW_REFIT] = {"refit", "refit_ms", REFIT},
    [ROW_REFIT_AND_PAIRS] = {"refit and box pairs", "refit_and_pairs_ms", REFIT | BOX_PAIRS},
};

struct broadphase_state {
    const struct gpu *gpu;
    const struct aabb_scene *scene;
    CoppiceRecorder *recorder;
    CoppiceBroadphase broadphase;
    CoppicePairList list;
    struct buffer before, after, rays, tree, scratch, output;
};

struct broadphase_results {
    double seconds[ROW_COUNT];
    uint64_t pair_counts[ROW_COUNT];
    struct bullet_result bullet; /* zero without Bullet */
};

static struct broadphase_state state_create(const struct gpu *gpu, CoppiceDevice *library,
                                            const struct aabb_scene *scene)
{
    uint32_t count = scene->count, capacity = count * PAIR_CAPACITY_PER_AABB;
    struct broadphase_state state = {
        .gpu = gpu,
        .scene = scene,
        .broadphase = {.size = sizeof(state.broadphase),
                       .box_count = count,
                       .box_stride = sizeof(*scene->after)},
        .before = buffer_upload(gpu, scene->before, count * sizeof(*scene->before)),
        .after = buffer_upload(gpu, scene->after, count * sizeof(*scene->after)),
        .rays = buffer_upload(gpu, scene->rays, count * sizeof(*scene->rays)),
        .output = buffer_create(gpu, sizeof(uint64_t) + capacity * sizeof(CoppicePair)),
    };
    VkDeviceSize tree_size, scratch_size;
    CHECK(coppice_get_broadphase_sizes(library, &state.broadphase, &tree_size, &scratch_size));
    state.tree = buffer_create(gpu, tree_size);
    state.scratch = buffer_create(gpu, scratch_size);
    state.broadphase.tree = state.tree.address;
    state.broadphase.scratch = state.scratch.address;
    state.list = (CoppicePairList){state.output.address, state.output.address + sizeof(uint64_t), capacity};
    CHECK(coppice_recorder_create(library, gpu->commands, &state.recorder));
    return state;
}

static void state_destroy(const struct broadphase_state *state)
{
    const struct buffer buffers[] = {state->before, state->after,   state->rays,
                                     state->tree,   state->scratch, state->output};
    for (size_t i = 0; i < LENGTH(buffers); i++)
        buffer_destroy(state->gpu, &buffers[i]);
    coppice_recorder_destroy(state->recorder);
}

static double run_steps(struct broadphase_state *state, unsigned steps, const struct buffer *boxes)
{
    gpu_begin(state->gpu);
    coppice_recorder_reset(state->recorder);
    state->broadphase.boxes = boxes->address;
    if (steps & BUILD)
        CHECK(coppice_cmd_build_broadphase(state->recorder, &state->broadphase));
    if (steps & REFIT)
        CHECK(coppice_cmd_refit_broadphase(state->recorder, &state->broadphase));
    if (steps & BOX_PAIRS) {
        VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
        VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        vkCmdPipelineBarrier(state->gpu->commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
        CHECK(coppice_cmd_find_box_pairs(state->recorder, &state->broadphase, &state->list));
    }
    if (steps & RAY_PAIRS)
        CHECK(coppice_cmd_find_ray_pairs(state->recorder, &state->broadphase, state->broadphase.box_count,
                                         state->rays.address, &state->list));
    return gpu_finish(state->gpu);
}

/* Returns the count of pairs. */
static uint64_t check_list(const struct broadphase_state *state, const char *name, bool ray_pairs)
{
    uint64_t count;
    buffer_download(state->gpu, &state->output, NULL, 1, sizeof(count), &count);
    if (count > state->list.capacity)
        fail("%s: %" PRIu64 " pairs are too many to be right", name, count);

    /* The count is as large as one pair. */
    CoppicePair *output = allocate(count + 1, sizeof(*output));
    buffer_download(state->gpu, &state->output, NULL, (uint32_t)count + 1, sizeof(*output), output);
    const char *fault = aabb_scene_check_pairs(state->scene, ray_pairs, output + 1, (uint32_t)count);
    if (fault)
        fail("%s: %s", name, fault);
    free(output);
    return count;
}

/* Every row ends on the second frame. A refit starts from a tree of the first. */
static void measure_rows(struct broadphase_state *state, struct run_limits run_limits,
                         struct broadphase_results *results)
{
    for (size_t row = 0; row < ROW_COUNT; row++) {
        unsigned steps = rows[row].steps;
        if (steps & REFIT)
            run_steps(state, BUILD, &state->before);
        buffer_fill(state->gpu, &state->output, UINT32_MAX);
        results->seconds[row] = INFINITY;
        for (struct repetition repetition = {.run_limits = run_limits}; repetition_next(&repetition);)
            results->seconds[row] = fmin(results->seconds[row], run_steps(state, steps, &state->after));
        if (steps & (BOX_PAIRS | RAY_PAIRS))
            results->pair_counts[row] = check_list(state, rows[row].name, steps & RAY_PAIRS);
    }
}

static void measure_library(VkInstance instance, const struct physical_device *physical_device,
                            const struct aabb_scene *scene, struct run_limits run_limits,
                            struct broadphase_results *results)
{
    struct gpu gpu = gpu_create(physical_device, PROVIDER_LAYER, false);
    CoppiceDeviceInfo info = {
        .size = sizeof(info),
        .instance = instance,
        .physical_device = physical_device->handle,
        .device = gpu.device,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .get_device_proc_addr = vkGetDeviceProcAddr,
        .flags = physical_device->has_size_control ? COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL : 0u,
    };
    CoppiceDevice *library;
    CHECK(coppice_device_create(&info, &library));
    struct broadphase_state state = state_create(&gpu, library, scene);
    measure_rows(&state, run_limits, results);
    state_destroy(&state);
    coppice_device_destroy(library);
    gpu_destroy(&gpu);
}

static void print_table(const char *device, uint32_t count, const struct broadphase_results *results)
{
    const struct bullet_result *bullet = &results->bullet;
    printf("%s: %u boxes, %" PRIu64 " box pairs; %u rays, %" PRIu64 " ray pairs\n\n", device, count,
           results->pair_counts[ROW_BOX_PAIRS], count, results->pair_counts[ROW_RAY_PAIRS]);
    for (size_t row = 0; row < ROW_COUNT; row++)
        printf("%-28s %10.3f ms\n", rows[row].name, results->seconds[row] * 1e3);
    if (bullet->build_seconds == 0)
        return;
    printf("\n%-28s %10.3f ms\n", "Bullet: insert and box pairs", bullet->build_seconds * 1e3);
    printf("%-28s %10.3f ms, %.1f times our build and box pairs; %" PRIu64 " pairs\n",
           "Bullet: move and box pairs", bullet->move_seconds * 1e3,
           bullet->move_seconds / results->seconds[ROW_BUILD_AND_PAIRS], bullet->pair_count);
}

static json_t *results_to_json(uint32_t count, const struct broadphase_results *results)
{
    json_t *root = json_object();
    add_json_member(root, "boxes", json_integer(count));
    add_json_member(root, "box_pairs", json_integer((json_int_t)results->pair_counts[ROW_BOX_PAIRS]));
    add_json_member(root, "ray_pairs", json_integer((json_int_t)results->pair_counts[ROW_RAY_PAIRS]));
    for (size_t row = 0; row < ROW_COUNT; row++)
        add_json_member(root, rows[row].key, number_to_json(results->seconds[row] * 1e3));

    const struct bullet_result *bullet = &results->bullet;
    if (bullet->build_seconds > 0) {
        json_t *object = json_object();
        add_json_member(object, "insert_ms", number_to_json(bullet->build_seconds * 1e3));
        add_json_member(object, "move_ms", number_to_json(bullet->move_seconds * 1e3));
        add_json_member(object, "box_pairs", json_integer((json_int_t)bullet->pair_count));
        add_json_member(root, "bullet", object);
    }
    return root;
}

static void cross_check(const struct broadphase_results *results)
{
    uint64_t count = results->pair_counts[ROW_BOX_PAIRS];
    for (size_t row = 0; row < ROW_COUNT; row++)
        if ((rows[row].steps & BOX_PAIRS) && results->pair_counts[row] != count)
            fail("'%s' found %" PRIu64 " pairs, not %" PRIu64, rows[row].name, results->pair_counts[row],
                 count);
    if (results->bullet.build_seconds > 0 && results->bullet.pair_count != count)
        fail("Bullet found %" PRIu64 " pairs, not %" PRIu64, results->bullet.pair_count, count);
}

int bench_broadphase(const char *device, uint32_t box_count, struct run_limits run_limits, bool with_bullet,
                     bool json)
{
    struct instance instance = instance_create(PROVIDER_LAYER);
    const struct physical_device *physical_device = instance_choose_device(&instance, device);
    bool cpu = physical_device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    struct aabb_scene scene = aabb_scene_create(box_count ? box_count : cpu ? 50000 : 1000000);
    struct broadphase_results results = {0};
    measure_library(instance.handle, physical_device, &scene, run_limits_with_defaults(run_limits, cpu),
                    &results);
    if (with_bullet)
        results.bullet = bullet_measure(scene.before, scene.after, scene.count);

    if (json)
        print_json(results_to_json(scene.count, &results), true);
    else
        print_table(physical_device->properties.deviceName, scene.count, &results);
    aabb_scene_destroy(&scene);
    instance_destroy(&instance);
    cross_check(&results);
    return 0;
}
