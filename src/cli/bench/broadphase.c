#include "cli/bench/broadphase.h"

#include "cli/bench/bullet.h"
#include "cli/bench/crowd.h"
#include "cli/client/buffer.h"
#include "cli/common/command.h"
#include "cli/common/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PAIRS_PER_SEARCH = 16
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

struct rig {
    const struct gpu *gpu;
    const struct crowd *crowd;
    CoppiceRecorder *recorder;
    CoppiceBroadphase broadphase;
    CoppicePairList list;
    struct buffer before, after, rays, tree, scratch, output;
};

struct outcome {
    double seconds[ROW_COUNT];
    uint64_t pair_counts[ROW_COUNT];
    struct bullet_result bullet; /* zero without Bullet */
};

static struct rig rig_create(const struct gpu *gpu, CoppiceDevice *library, const struct crowd *crowd)
{
    uint32_t count = crowd->count, capacity = count * PAIRS_PER_SEARCH;
    struct rig rig = {
        .gpu = gpu,
        .crowd = crowd,
        .broadphase = {.size = sizeof(rig.broadphase),
                       .box_count = count,
                       .box_stride = sizeof(*crowd->after)},
        .before = buffer_upload(gpu, crowd->before, count * sizeof(*crowd->before)),
        .after = buffer_upload(gpu, crowd->after, count * sizeof(*crowd->after)),
        .rays = buffer_upload(gpu, crowd->rays, count * sizeof(*crowd->rays)),
        .output = buffer_create(gpu, sizeof(uint64_t) + capacity * sizeof(CoppicePair)),
    };
    VkDeviceSize tree_size, scratch_size;
    CHECK(coppice_get_broadphase_sizes(library, &rig.broadphase, &tree_size, &scratch_size));
    rig.tree = buffer_create(gpu, tree_size);
    rig.scratch = buffer_create(gpu, scratch_size);
    rig.broadphase.tree = rig.tree.address;
    rig.broadphase.scratch = rig.scratch.address;
    rig.list = (CoppicePairList){rig.output.address, rig.output.address + sizeof(uint64_t), capacity};
    CHECK(coppice_recorder_create(library, gpu->commands, &rig.recorder));
    return rig;
}

static void rig_destroy(const struct rig *rig)
{
    const struct buffer buffers[] = {rig->before, rig->after,   rig->rays,
                                     rig->tree,   rig->scratch, rig->output};
    for (size_t i = 0; i < LENGTH(buffers); i++)
        buffer_destroy(rig->gpu, &buffers[i]);
    coppice_recorder_destroy(rig->recorder);
}

static double run_steps(struct rig *rig, unsigned steps, const struct buffer *boxes)
{
    gpu_begin(rig->gpu);
    coppice_recorder_reset(rig->recorder);
    rig->broadphase.boxes = boxes->address;
    if (steps & BUILD)
        CHECK(coppice_cmd_build_broadphase(rig->recorder, &rig->broadphase));
    if (steps & REFIT)
        CHECK(coppice_cmd_refit_broadphase(rig->recorder, &rig->broadphase));
    if (steps & BOX_PAIRS) {
        VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                   .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                   .dstAccessMask = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
        VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
        vkCmdPipelineBarrier(rig->gpu->commands, stage, stage, 0, 1, &barrier, 0, NULL, 0, NULL);
        CHECK(coppice_cmd_find_box_pairs(rig->recorder, &rig->broadphase, &rig->list));
    }
    if (steps & RAY_PAIRS)
        CHECK(coppice_cmd_find_ray_pairs(rig->recorder, &rig->broadphase, rig->broadphase.box_count,
                                         rig->rays.address, &rig->list));
    return gpu_finish(rig->gpu);
}

/* Returns the count of pairs. */
static uint64_t check_list(const struct rig *rig, const char *name, bool of_rays)
{
    uint64_t count;
    buffer_download(rig->gpu, &rig->output, NULL, 1, sizeof(count), &count);
    if (count > rig->list.capacity)
        fail("%s: %" PRIu64 " pairs are too many to be right", name, count);

    /* The count takes the room of one pair. */
    CoppicePair *output = allocate(count + 1, sizeof(*output));
    buffer_download(rig->gpu, &rig->output, NULL, (uint32_t)count + 1, sizeof(*output), output);
    const char *fault = crowd_judge(rig->crowd, of_rays, output + 1, (uint32_t)count);
    if (fault)
        fail("%s: %s", name, fault);
    free(output);
    return count;
}

/* Every row ends on the second frame. A refit starts from a tree of the first. */
static void measure_rows(struct rig *rig, struct effort effort, struct outcome *outcome)
{
    for (size_t row = 0; row < ROW_COUNT; row++) {
        unsigned steps = rows[row].steps;
        if (steps & REFIT)
            run_steps(rig, BUILD, &rig->before);
        buffer_fill(rig->gpu, &rig->output, UINT32_MAX);
        outcome->seconds[row] = INFINITY;
        for (struct pace pace = {.effort = effort}; pace_next(&pace);)
            outcome->seconds[row] = fmin(outcome->seconds[row], run_steps(rig, steps, &rig->after));
        if (steps & (BOX_PAIRS | RAY_PAIRS))
            outcome->pair_counts[row] = check_list(rig, rows[row].name, steps & RAY_PAIRS);
    }
}

static void measure_library(VkInstance instance, const struct adapter *adapter, const struct crowd *crowd,
                            struct effort effort, struct outcome *outcome)
{
    struct gpu gpu = gpu_create(adapter, PROVIDER_LAYER, false);
    CoppiceDeviceInfo info = {
        .size = sizeof(info),
        .instance = instance,
        .physical_device = adapter->handle,
        .device = gpu.device,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .get_device_proc_addr = vkGetDeviceProcAddr,
        .flags = adapter->has_size_control ? COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL : 0u,
    };
    CoppiceDevice *library;
    CHECK(coppice_device_create(&info, &library));
    struct rig rig = rig_create(&gpu, library, crowd);
    measure_rows(&rig, effort, outcome);
    rig_destroy(&rig);
    coppice_device_destroy(library);
    gpu_destroy(&gpu);
}

static void print_table(const char *device, uint32_t count, const struct outcome *outcome)
{
    const struct bullet_result *bullet = &outcome->bullet;
    printf("%s: %u boxes, %" PRIu64 " box pairs; %u rays, %" PRIu64 " ray pairs\n\n", device, count,
           outcome->pair_counts[ROW_BOX_PAIRS], count, outcome->pair_counts[ROW_RAY_PAIRS]);
    for (size_t row = 0; row < ROW_COUNT; row++)
        printf("%-28s %10.3f ms\n", rows[row].name, outcome->seconds[row] * 1e3);
    if (bullet->build_seconds == 0)
        return;
    printf("\n%-28s %10.3f ms\n", "Bullet: insert and box pairs", bullet->build_seconds * 1e3);
    printf("%-28s %10.3f ms, %.1f times our build and box pairs; %" PRIu64 " pairs\n",
           "Bullet: move and box pairs", bullet->move_seconds * 1e3,
           bullet->move_seconds / outcome->seconds[ROW_BUILD_AND_PAIRS], bullet->pair_count);
}

static json_t *outcome_to_json(uint32_t count, const struct outcome *outcome)
{
    json_t *root = json_object();
    add_json_member(root, "boxes", json_integer(count));
    add_json_member(root, "box_pairs", json_integer((json_int_t)outcome->pair_counts[ROW_BOX_PAIRS]));
    add_json_member(root, "ray_pairs", json_integer((json_int_t)outcome->pair_counts[ROW_RAY_PAIRS]));
    for (size_t row = 0; row < ROW_COUNT; row++)
        add_json_member(root, rows[row].key, number_to_json(outcome->seconds[row] * 1e3));

    const struct bullet_result *bullet = &outcome->bullet;
    if (bullet->build_seconds > 0) {
        json_t *object = json_object();
        add_json_member(object, "insert_ms", number_to_json(bullet->build_seconds * 1e3));
        add_json_member(object, "move_ms", number_to_json(bullet->move_seconds * 1e3));
        add_json_member(object, "box_pairs", json_integer((json_int_t)bullet->pair_count));
        add_json_member(root, "bullet", object);
    }
    return root;
}

static void cross_check(const struct outcome *outcome)
{
    uint64_t count = outcome->pair_counts[ROW_BOX_PAIRS];
    for (size_t row = 0; row < ROW_COUNT; row++)
        if ((rows[row].steps & BOX_PAIRS) && outcome->pair_counts[row] != count)
            fail("'%s' found %" PRIu64 " pairs, not %" PRIu64, rows[row].name, outcome->pair_counts[row],
                 count);
    if (outcome->bullet.build_seconds > 0 && outcome->bullet.pair_count != count)
        fail("Bullet found %" PRIu64 " pairs, not %" PRIu64, outcome->bullet.pair_count, count);
}

int bench_broadphase(const char *device, uint32_t box_count, struct effort effort, bool with_bullet,
                     bool json)
{
    struct instance instance = instance_create(PROVIDER_LAYER);
    const struct adapter *adapter = instance_choose(&instance, device);
    bool cpu = adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    struct crowd crowd = crowd_create(box_count ? box_count : cpu ? 50000 : 1000000);
    struct outcome outcome = {0};
    measure_library(instance.handle, adapter, &crowd, suit_effort(effort, cpu), &outcome);
    if (with_bullet)
        outcome.bullet = bullet_measure(crowd.before, crowd.after, crowd.count);

    if (json)
        print_json(outcome_to_json(crowd.count, &outcome), true);
    else
        print_table(adapter->properties.deviceName, crowd.count, &outcome);
    crowd_destroy(&crowd);
    instance_destroy(&instance);
    cross_check(&outcome);
    return 0;
}
