/* SPIR-V has no indirect calls, and drivers may turn a switch into a chain of comparisons. So a shader is
 * found by a balanced tree of them, on the high word of its hash, and each leaf compares the whole hash. */
#include "spirv/ir/annotations.h"
#include "spirv/ray_pipeline/pipeline.h"

typedef enum Action {
    SELECT,
    RUN,
} Action;

typedef struct Tree {
    const Pipeline *pipeline;
    Action action;
    uint32_t low, high; /* the ids of the hash's words */
    uint32_t current_shader;
} Tree;

static uint64_t hash_of(const Tree *tree, uint32_t place)
{
    return tree->pipeline->shaders[place].shader->hash;
}

static uint32_t high_word_of(const Tree *tree, uint32_t place)
{
    return (uint32_t)(hash_of(tree, place) >> 32);
}

static void build_leaf(const Tree *tree, uint32_t place)
{
    Module *module = tree->pipeline->module;
    const Cursor at = cursor_after_functions(module);
    uint32_t low =
        build_comparison(at, SpvOpIEqual, tree->low, declare_uint(module, (uint32_t)hash_of(tree, place)));
    uint32_t high =
        build_comparison(at, SpvOpIEqual, tree->high, declare_uint(module, high_word_of(tree, place)));
    uint32_t merge = build_if(module, build_comparison(at, SpvOpLogicalAnd, low, high));
    if (tree->action == SELECT)
        build_store(at, tree->current_shader, declare_uint(module, tree->pipeline->shaders[place].number));
    else
        build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_VOID),
                    &tree->pipeline->shaders[place].root, 1);
    build_end_if(module, merge);
}

static void build_subtree(const Tree *tree, const uint32_t *places, size_t count)
{
    Module *module = tree->pipeline->module;
    size_t half = count / 2;
    while (half && high_word_of(tree, places[half - 1]) == high_word_of(tree, places[half]))
        half--;
    if (!half) {
        for (size_t i = 0; i < count; i++)
            build_leaf(tree, places[i]);
        return;
    }
    const Cursor at = cursor_after_functions(module);
    uint32_t is_below = build_comparison(at, SpvOpULessThan, tree->high,
                                         declare_uint(module, high_word_of(tree, places[half])));
    const IfElse branch = build_if_else(module, is_below);
    build_subtree(tree, places, half);
    build_else(module, branch);
    build_subtree(tree, places + half, count - half);
    build_end_if(module, branch.merge);
}

/* `places` ascend. */
static void build_tree(const Pipeline *pipeline, uint32_t function, Action action, const WordList *places)
{
    Module *module = pipeline->module;
    const Cursor at = cursor_after_functions(module);
    uint32_t hash = build_function_start(module, function, declare_type(module, TYPE_UVEC2));
    Tree tree = {pipeline, action, .current_shader = module_find_name(module, "current_shader")};
    tree.low = build_value(at, SpvOpCompositeExtract, declare_type(module, TYPE_UINT), OPERANDS(hash, 0));
    tree.high = build_value(at, SpvOpCompositeExtract, declare_type(module, TYPE_UINT), OPERANDS(hash, 1));
    if (action == SELECT && suits_number_table(pipeline, places))
        build_number_look_up(pipeline, places, tree.low, tree.high, tree.current_shader);
    else
        build_subtree(&tree, places->words, places->count);
    build_function_end(module);
}

/* Has the runtime's empty function of that name call a new one, and returns the id for it. */
static uint32_t call_from(Module *module, const char *name, bool passes_parameter)
{
    Function *empty = module_function(module, module_find_name(module, name));
    const uint32_t call[] = {module_new_id(module), empty->header.last->result};
    build_value(cursor_at_function_start(module, empty), SpvOpFunctionCall, declare_type(module, TYPE_VOID),
                call, 1u + passes_parameter);
    return call[0];
}

static void fill_in(const Pipeline *pipeline, const char *name, Action action, const WordList *places)
{
    build_tree(pipeline, call_from(pipeline->module, name, true), action, places);
}

static void fill_in_for_stages(const Pipeline *pipeline, const char *name, Action action,
                               VkShaderStageFlags stages)
{
    WordList places = {0};
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        word_list_append(pipeline->module->context, &places, &i,
                         (pipeline->shaders[i].shader->stage & stages) != 0);
    fill_in(pipeline, name, action, &places);
}

/* shader_count unless the index is that of a shader of this stage. */
static uint32_t place_of(const Pipeline *pipeline, uint32_t index, VkShaderStageFlagBits stage)
{
    bool exists = index < pipeline->info->shader_count && pipeline->info->shaders[index].stage == stage;
    return exists && pipeline->shaders[pipeline->places[index]].shader->stage == stage
               ? pipeline->places[index]
               : pipeline->shader_count;
}

/* A driver inlines every call, so a report can run only the any-hit shaders that share a group with its
 * shader. */
static uint32_t build_any_hit_trees(const Pipeline *pipeline)
{
    Context *context = pipeline->module->context;
    const uint32_t none = pipeline->shader_count;
    WordList *lists = context_allocate(context, (none + 1) * sizeof *lists); /* by intersection shader */
    if (!lists)
        return 0;
    for (uint32_t i = 0; i < pipeline->info->hit_group_count; i++) {
        const SpirvHitGroup *group = &pipeline->info->hit_groups[i];
        uint32_t any_hit = place_of(pipeline, group->any_hit, VK_SHADER_STAGE_ANY_HIT_BIT_KHR);
        uint32_t intersection = place_of(pipeline, group->intersection, VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
        word_list_append(context, &lists[intersection], &any_hit, any_hit != none);
    }
    for (uint32_t i = 0; i <= none; i++) {
        word_list_sort(&lists[i]);
        if (i == none)
            fill_in(pipeline, "run_triangle_any_hit", RUN, &lists[i]);
        else if (pipeline->shaders[i].run_any_hit)
            build_tree(pipeline, pipeline->shaders[i].run_any_hit, RUN, &lists[i]);
    }
    return (uint32_t)lists[none].count;
}

uint32_t build_dispatch(Pipeline *pipeline)
{
    static const struct {
        VkShaderStageFlagBits stage;
        const char *select, *run;
    } stages[] = {
        {VK_SHADER_STAGE_RAYGEN_BIT_KHR, "select_raygen", "run_raygen"},
        {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, "select_closest_hit", "run_closest_hit"},
        {VK_SHADER_STAGE_MISS_BIT_KHR, "select_miss", "run_miss"},
        {VK_SHADER_STAGE_CALLABLE_BIT_KHR, "select_callable", "run_callable"},
    };
    for (size_t i = 0; i < LENGTH_OF(stages); i++) {
        number_shaders(pipeline, stages[i].stage, call_from(pipeline->module, stages[i].run, false));
        fill_in_for_stages(pipeline, stages[i].select, SELECT, stages[i].stage);
    }
    fill_in_for_stages(pipeline, "run_intersection", RUN, VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
    return build_any_hit_trees(pipeline);
}
