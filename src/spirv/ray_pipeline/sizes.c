/* Sizes the runtime's arrays by what the shaders need. frames.glsl describes the stack. */
#include "shared/ray_pipeline.h"
#include "spirv/ir/annotations.h"
#include "spirv/passes/passes.h"
#include "spirv/ray_pipeline/pipeline.h"

/* What the shaders of some stages need. */
typedef struct Needs {
    uint32_t payload_words, attribute_words;
    /* Of those that can be suspended. */
    uint32_t frame_words;
    uint32_t tail_start, tail_end;
    RayFlags ray_flags;
    bool executes_callables, has_hit_objects, records_hits;
    VkShaderStageFlags suspending_stages;
} Needs;

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static Needs needs_of(const Pipeline *pipeline, VkShaderStageFlags stages)
{
    Needs needs = {.tail_start = UINT32_MAX};
    for (const LinkedShader *each = pipeline->shaders; each < pipeline->shaders + pipeline->shader_count;
         each++) {
        const RayStage *stage = &each->shader->prepared->stage;
        if (!(each->shader->stage & stages))
            continue;
        needs.payload_words =
            larger(needs.payload_words, larger(stage->incoming_words, stage->outgoing_words));
        needs.attribute_words = larger(needs.attribute_words, stage->attribute_words);
        needs.frame_words = larger(needs.frame_words, stage->frame.words);
        needs.ray_flags.maybe_set |= stage->ray_flags.maybe_set;
        needs.ray_flags.maybe_clear |= stage->ray_flags.maybe_clear;
        needs.executes_callables |= stage->executes_callables;
        needs.has_hit_objects |= stage->has_hit_objects;
        needs.records_hits |= stage->records_hits;
        needs.suspending_stages |= stage->frame.words ? each->shader->stage : 0;
        if (stage->incoming_words < stage->outgoing_words) {
            needs.tail_start =
                stage->incoming_words < needs.tail_start ? stage->incoming_words : needs.tail_start;
            needs.tail_end = larger(needs.tail_end, stage->outgoing_words);
        }
    }
    needs.tail_start = needs.tail_end ? needs.tail_start : 0;
    return needs;
}

/* A shader at the deepest level may not trace, but is suspended if it tries. If closest-hit shaders trace
 * only shadow rays, and miss shaders call nothing, no more than one of them is ever suspended. */
static uint32_t count_hit_frames(const Pipeline *pipeline, const Needs *hits)
{
    uint32_t count = hits->frame_words ? pipeline->info->max_recursion_depth : 0;
    bool has_cycle = (hits->ray_flags.maybe_clear & SpvRayFlagsSkipClosestHitShaderKHRMask) ||
                     needs_of(pipeline, VK_SHADER_STAGE_MISS_BIT_KHR).frame_words;
    return count > 1 && !has_cycle ? 1 : count;
}

static uint32_t words_with_tail(const Needs *needs)
{
    return larger(needs->frame_words, 1) + needs->tail_end - needs->tail_start;
}

/* NVIDIA's driver refuses a shader with over 15 KiB of private memory, so long frames get about half of that.
 * Vulkan's default stack size provides for two callables. */
static uint32_t count_callable_frames(const Needs *callables)
{
    enum {
        MAX_WORDS = 2048,
        MIN_FRAMES = 2
    };
    const uint32_t count = larger(MAX_WORDS / words_with_tail(callables), MIN_FRAMES);
    return callables->frame_words ? (count < MAX_CALLABLE_DEPTH ? count : MAX_CALLABLE_DEPTH) : 0;
}

/* Without intersection shaders no AABB can be hit. Without any-hit shaders too, opacity matters only for
 * culling. */
static uint32_t flags_for_every_ray(const Pipeline *pipeline, const Needs *all,
                                    uint32_t triangle_any_hit_count)
{
    const SpirvRayPipeline *info = pipeline->info;
    bool skips_aabbs = true;
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        skips_aabbs &=
            info->skips_aabbs || pipeline->shaders[i].shader->stage != VK_SHADER_STAGE_INTERSECTION_BIT_KHR;
    const bool culls_by_opacity =
        all->ray_flags.maybe_set & (SpvRayFlagsCullOpaqueKHRMask | SpvRayFlagsCullNoOpaqueKHRMask);
    const bool is_opaque = skips_aabbs && !triangle_any_hit_count && !culls_by_opacity;
    return (info->skips_triangles ? (uint32_t)SpvRayFlagsSkipTrianglesKHRMask : 0) |
           (skips_aabbs ? (uint32_t)SpvRayFlagsSkipAABBsKHRMask : 0) |
           (is_opaque ? (uint32_t)SpvRayFlagsOpaqueKHRMask : 0);
}

void set_sizes(const Pipeline *pipeline, uint32_t triangle_any_hit_count)
{
    const SpirvRayPipeline *info = pipeline->info;
    const Needs all = needs_of(pipeline, VK_SHADER_STAGE_ALL);
    const Needs raygens = needs_of(pipeline, VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    const Needs hits = needs_of(pipeline, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR);
    const Needs callables = needs_of(pipeline, VK_SHADER_STAGE_CALLABLE_BIT_KHR);
    const uint32_t callable_frames = count_callable_frames(&callables);

    const struct {
        const char *name;
        uint32_t value;
    } constants[] = {
        {"max_recursion_depth", info->max_recursion_depth},
        {"pipeline_ray_flags", flags_for_every_ray(pipeline, &all, triangle_any_hit_count)},
        {"triangle_any_hit_count", triangle_any_hit_count},
        {"payload_words", larger(all.payload_words, 1)},
        {"attribute_words", larger(all.attribute_words, 2)},
        {"raygen_frame_words", words_with_tail(&(Needs){.frame_words = raygens.frame_words})},
        {"hit_frame_count", count_hit_frames(pipeline, &hits)},
        {"hit_frame_words", words_with_tail(&hits)},
        {"hit_tail_start", hits.tail_start},
        {"hit_tail_end", hits.tail_end},
        {"callable_frame_count", callable_frames},
        {"callable_frame_words", words_with_tail(&callables)},
        {"callable_tail_start", callables.tail_start},
        {"callable_tail_end", callables.tail_end},
        {"executes_callables", all.executes_callables},
        {"possible_ray_flags", all.ray_flags.maybe_set},
        {"suspending_stages", all.suspending_stages},
        {"has_hit_objects", all.has_hit_objects},
        {"records_hits", all.records_hits},
        {"steals_work", info->steals_work},
        {"max_subgroup_size", info->max_subgroup_size},
    };
    Module *module = pipeline->module;
    module->context->result->reduced_callable_depth =
        callable_frames < MAX_CALLABLE_DEPTH ? callable_frames : 0;
    if (all.has_hit_objects && all.attribute_words > HIT_OBJECT_ATTRIBUTE_WORDS)
        context_refuse(module->context, "it has attributes of %u scalars, but a hit object holds %u",
                       all.attribute_words, HIT_OBJECT_ATTRIBUTE_WORDS);
    for (size_t i = 0; i < LENGTH_OF(constants); i++)
        module_definition(module, module_find_name(module, constants[i].name))->operands[0] =
            constants[i].value;
    specialize(module, NULL);
}
