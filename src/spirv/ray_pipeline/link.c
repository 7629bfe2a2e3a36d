/* The steps from a pipeline's shaders to one compute shader. */
#include "shared/ray_pipeline.h"
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/optimize/optimize.h"
#include "spirv/passes/passes.h"
#include "spirv/ray_pipeline/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* A pipeline of a few shaders takes about half of it. */
    ARENA_SIZE = 4 << 20
};

static int compare_shaders(const void *left, const void *right)
{
    const SpirvRayShader *a = ((const LinkedShader *)left)->shader,
                         *b = ((const LinkedShader *)right)->shader;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (!a->prepared != !b->prepared)
        return a->prepared ? -1 : 1;
    return (a > b) - (a < b);
}

static void find_distinct_shaders(Pipeline *pipeline)
{
    const SpirvRayPipeline *info = pipeline->info;
    Context *context = pipeline->module->context;
    LinkedShader *shaders = pipeline->shaders =
        context_allocate(context, info->shader_count * sizeof *shaders);
    pipeline->places = context_allocate(context, info->shader_count * sizeof *pipeline->places);
    pipeline->stages = context_allocate(context, info->shader_count * sizeof *pipeline->stages);
    if (!context_ok(context))
        return;
    for (uint32_t i = 0; i < info->shader_count; i++) {
        pipeline->stages[i] = info->shaders[i];
        shaders[i].shader = &pipeline->stages[i];
    }
    qsort(shaders, info->shader_count, sizeof *shaders, compare_shaders);

    uint32_t count = 0;
    for (uint32_t i = 0; i < info->shader_count; i++) {
        SpirvRayShader *shader = shaders[i].shader;
        if (!count || shaders[count - 1].shader->hash != shader->hash)
            shaders[count++].shader = shader;
        pipeline->places[shader - pipeline->stages] = count - 1;
    }
    pipeline->shader_count = count;
}

/* A malformed module is refused when its turn comes, with its name. */
static bool has_vulkan_memory_model(SpirvWords code)
{
    Context context = {.result = &(SpirvResult){0}, .status = SPIRV_LOWERED};
    for (Scanner each = scanner_open(&context, code); scanner_next(&each);)
        if (each.opcode == SpvOpMemoryModel)
            return each.words.count == 2 && each.words.words[1] == SpvMemoryModelVulkan;
    return false;
}

/* A library's shader is prepared again if it cannot have been prepared for this pipeline. */
static void prepare_missing_shaders(const Pipeline *pipeline)
{
    Module *module = pipeline->module;
    SpirvRayShader **list =
        context_allocate(module->context, pipeline->shader_count * sizeof(SpirvRayShader *));
    if (!list)
        return;
    Preparation preparation = {module->context, pipeline->stages, .heaps = pipeline->info->heaps};
    for (uint32_t i = 0; i < pipeline->shader_count; i++) {
        list[i] = pipeline->shaders[i].shader;
        preparation.has_vulkan_memory_model |= list[i]->prepared ? list[i]->prepared->has_vulkan_memory_model
                                                                 : has_vulkan_memory_model(list[i]->code);
    }
    for (uint32_t i = 0; i < pipeline->shader_count; i++) {
        const SpirvPreparedShader *prepared = list[i]->prepared;
        if (prepared && (prepared->uses_heaps != (preparation.heaps != NULL) ||
                         (prepared->needs_upgrade && preparation.has_vulkan_memory_model)))
            list[i]->prepared = NULL;
    }
    prepare_shaders(&preparation, list, pipeline->shader_count);
    if (preparation.has_vulkan_memory_model)
        module->sections[SECTION_MEMORY_MODEL].first->operands[1] = SpvMemoryModelVulkan;
}

static void free_own_prepared_shaders(const Pipeline *pipeline)
{
    for (uint32_t i = 0; i < pipeline->shader_count; i++) {
        const SpirvRayShader *shader = pipeline->shaders[i].shader;
        if (shader->prepared != pipeline->info->shaders[shader - pipeline->stages].prepared)
            spirv_prepared_shader_free(shader->prepared, pipeline->module->context->allocator);
    }
}

static void list_all_variables_in_interface(Module *module)
{
    WordList variables = {0};
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        word_list_append(module->context, &variables, &each->result, is_variable(each->opcode));
    declare_in_interfaces(module, &variables);
}

/* Work stealing needs the lanes to meet again after each branch. */
static void declare_reconvergence(const Pipeline *pipeline)
{
    declare_extension(pipeline->module, "SPV_KHR_subgroup_uniform_control_flow");
    build_statement(cursor_in_section(pipeline->module, SECTION_MODES), SpvOpExecutionMode,
                    OPERANDS(pipeline->entry, SpvExecutionModeSubgroupUniformControlFlowKHR));
}

static void link_pipeline(const SpirvRayPipeline *info, Module *module)
{
    Context *context = module->context;
    Pipeline pipeline = {info, module, .entry = operand(module->sections[SECTION_ENTRY_POINTS].first, 1)};
    module->version = VERSION_1_4; /* which ray tracing pipelines require */
    find_distinct_shaders(&pipeline);
    prepare_missing_shaders(&pipeline);
    for (uint32_t i = 0; i < pipeline.shader_count && context_ok(context); i++)
        link_shader(&pipeline, &pipeline.shaders[i]);
    if (context_ok(context))
        set_sizes(&pipeline, build_dispatch(&pipeline));
    free_own_prepared_shaders(&pipeline);
    if (!context_ok(context))
        return;

    if (info->steals_work && info->has_uniform_control_flow)
        declare_reconvergence(&pipeline);
    mark_aliased_resources(module);
    declare_pointers_forward(module);
    list_all_variables_in_interface(module);
    const QueryPlan queries = join_query_plans(&pipeline);
    lower_queries(module, spirv_trace_library(info->form), &queries);
    strip_ray_features(module);
}

bool spirv_check_ray_limits(uint64_t shader_count, uint32_t recursion_depth, SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {.result = result, .status = SPIRV_LOWERED};
    if (shader_count > SPIRV_MAX_RAY_SHADERS)
        context_refuse(&context, "it has %" PRIu64 " stages, over the limit of %d", shader_count,
                       SPIRV_MAX_RAY_SHADERS);
    if (recursion_depth > MAX_RAY_RECURSION_DEPTH)
        context_refuse(&context, "its recursion depth is %u, over the limit of %u", recursion_depth,
                       MAX_RAY_RECURSION_DEPTH);
    return context_ok(&context);
}

/* Returns false if only the optimizer has refused it. */
static bool link_and_write(const SpirvRayPipeline *pipeline, Context *context, bool optimizes)
{
    context_reserve(context, ARENA_SIZE);
    Module *module = module_read(context, spirv_ray_runtime(pipeline->form));
    if (module)
        link_pipeline(pipeline, module);
    const bool is_linked = module && context_ok(context);
    if (is_linked && optimizes)
        optimize_module(module);
    if (is_linked)
        module_write(module);
    context_release(context);
    return !is_linked || context->status != SPIRV_REFUSED;
}

SpirvStatus spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline, const VkAllocationCallbacks *allocator,
                                    SpirvResult *result)
{
    if (!spirv_check_ray_limits(pipeline->shader_count, pipeline->max_recursion_depth, result))
        return SPIRV_REFUSED;
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    if (link_and_write(pipeline, &context, !pipeline->stays_unoptimized))
        return context.status;
    /* That is rare, and linking again costs less than always keeping a copy. */
    *result = (SpirvResult){0};
    context = (Context){allocator, result, .status = SPIRV_LOWERED};
    link_and_write(pipeline, &context, false);
    return context.status;
}
