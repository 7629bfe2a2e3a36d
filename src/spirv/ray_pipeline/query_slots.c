/* The ray queries of different shaders share their slots. Each shader plans its own, and the plan is laid
 * over one of a few ranges, as long as the longest needs. */
#include "shared/ray_pipeline.h"
#include "spirv/ir/annotations.h"
#include "spirv/ray_pipeline/pipeline.h"

/* An intersection shader's queries stay live while it runs an any-hit shader. */
static QueryRange range_of(VkShaderStageFlagBits stage, bool outlasts_call)
{
    if (stage == VK_SHADER_STAGE_INTERSECTION_BIT_KHR)
        return QUERIES_OF_INTERSECTION;
    if (!outlasts_call)
        return QUERIES_BETWEEN_CALLS;
    if (stage == VK_SHADER_STAGE_RAYGEN_BIT_KHR)
        return QUERIES_OF_RAYGEN;
    return stage == VK_SHADER_STAGE_CALLABLE_BIT_KHR ? QUERIES_OF_CALLABLES : QUERIES_OF_HITS;
}

void add_query_plan(Pipeline *pipeline, const SpirvRayShader *shader, const uint32_t *new_ids)
{
    for (const QueryPlace *each = shader->prepared->queries.places; each; each = each->next) {
        QueryPlace *place = context_allocate(pipeline->module->context, sizeof *place);
        if (!place)
            return;
        QueryPlan *range = &pipeline->queries[range_of(shader->stage, each->outlasts_call)];
        *place = *each;
        place->variable = new_ids[each->variable];
        place->next = range->places;
        range->places = place;
        if (place->first_slot + place->length > range->slot_count)
            range->slot_count = place->first_slot + place->length;
    }
}

QueryPlan join_query_plans(const Pipeline *pipeline)
{
    /* These are repeated for each run that can be under way. */
    const struct {
        const char *function;
        uint32_t count;
    } levels[QUERY_RANGE_COUNT] = {[QUERIES_OF_HITS] = {"hit_level", pipeline->info->max_recursion_depth},
                                   [QUERIES_OF_CALLABLES] = {"callable_level", MAX_CALLABLE_DEPTH}};
    QueryPlan plan = {0};
    for (QueryRange i = 0; i < QUERY_RANGE_COUNT; i++) {
        const QueryPlan *range = &pipeline->queries[i];
        uint32_t level = levels[i].count > 1 ? module_find_name(pipeline->module, levels[i].function) : 0;
        for (QueryPlace *each = range->places, *next; each; each = next) {
            next = each->next;
            each->first_slot += plan.slot_count;
            each->level = level;
            each->stride = range->slot_count;
            each->next = plan.places;
            plan.places = each;
        }
        plan.slot_count += range->slot_count * (level ? levels[i].count : 1);
    }
    return plan;
}
