/* The steps from a pipeline's shaders to one compute shader. */
#include "shared/ray_pipeline.h"
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/passes.h"
#include "spirv/ray_pipeline/pipeline.h"

#include <stdlib.h>

static const uint32_t runtime[] = {
#include "ray_runtime.inc"
};

static int compare_shaders(const void *left, const void *right)
{
    const SpirvRayShader *a = ((const LinkedShader *)left)->shader,
                         *b = ((const LinkedShader *)right)->shader;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a > b) - (a < b);
}

static void find_distinct_shaders(Pipeline *pipeline)
{
    const SpirvRayPipeline *info = pipeline->info;
    Context *context = pipeline->module->context;
    LinkedShader *shaders = pipeline->shaders =
        context_allocate(context, info->shader_count * sizeof *shaders);
    pipeline->places = context_allocate(context, info->shader_count * sizeof *pipeline->places);
    if (!context_ok(context))
        return;
    for (uint32_t i = 0; i < info->shader_count; i++)
        shaders[i].shader = &info->shaders[i];
    qsort(shaders, info->shader_count, sizeof *shaders, compare_shaders);

    uint32_t count = 0;
    for (uint32_t i = 0; i < info->shader_count; i++) {
        const SpirvRayShader *shader = shaders[i].shader;
        if (!count || shaders[count - 1].shader->hash != shader->hash)
            shaders[count++].shader = shader;
        pipeline->places[shader - info->shaders] = count - 1;
    }
    pipeline->shader_count = count;
}

static bool have_one_module(const LinkedShader *a, const LinkedShader *b)
{
    return a->shader->code.words == b->shader->code.words && a->shader->code.count == b->shader->code.count;
}

static int compare_modules(const void *left, const void *right)
{
    const LinkedShader *a = *(LinkedShader *const *)left, *b = *(LinkedShader *const *)right;
    uintptr_t code_a = (uintptr_t)a->shader->code.words, code_b = (uintptr_t)b->shader->code.words;
    return code_a != code_b ? (code_a > code_b) - (code_a < code_b) : (a > b) - (a < b);
}

/* So that each module is read once. Addresses must not decide the order of linking, or no driver's cache
 * would hit. */
static void group_by_module(const Pipeline *pipeline)
{
    LinkedShader **sorted =
        context_allocate(pipeline->module->context, pipeline->shader_count * sizeof(LinkedShader *));
    if (!sorted)
        return;
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        sorted[i] = &pipeline->shaders[i];
    qsort(sorted, pipeline->shader_count, sizeof(LinkedShader *), compare_modules);
    for (uint32_t i = 0; i < pipeline->shader_count; i++) {
        sorted[i]->is_first_of_module = i == 0 || !have_one_module(sorted[i - 1], sorted[i]);
        if (!sorted[i]->is_first_of_module)
            sorted[i - 1]->next_of_module = sorted[i];
    }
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

static void check_modules(Pipeline *pipeline)
{
    uint64_t words = 0;
    for (uint32_t i = 0; i < pipeline->shader_count; i++) {
        if (!pipeline->shaders[i].is_first_of_module)
            continue;
        words += pipeline->shaders[i].shader->code.count;
        pipeline->has_vulkan_memory_model |= has_vulkan_memory_model(pipeline->shaders[i].shader->code);
    }
    if (words > SPIRV_MAX_RAY_PIPELINE_WORDS)
        context_refuse(pipeline->module->context, "the modules of its stages add up to more than %d MiB",
                       SPIRV_MAX_RAY_PIPELINE_WORDS / (1 << 18));
    if (pipeline->has_vulkan_memory_model)
        pipeline->module->sections[SECTION_MEMORY_MODEL].first->operands[1] = SpvMemoryModelVulkan;
}

static void list_all_variables_in_interface(Module *module)
{
    WordList variables = {0};
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        word_list_append(module->context, &variables, &each->result, is_variable(each->opcode));
    declare_in_interfaces(module, &variables);
}

static void link_pipeline(const SpirvRayPipeline *info, Module *module)
{
    Context *context = module->context;
    Pipeline pipeline = {info, module, .entry = operand(module->sections[SECTION_ENTRY_POINTS].first, 1)};
    module->version = VERSION_1_4; /* which ray tracing pipelines require */
    find_distinct_shaders(&pipeline);
    group_by_module(&pipeline);
    check_modules(&pipeline);
    for (uint32_t i = 0; i < pipeline.shader_count && context_ok(context); i++)
        if (pipeline.shaders[i].is_first_of_module)
            link_shaders_of_module(&pipeline, &pipeline.shaders[i]);
    if (!context_ok(context))
        return;

    set_sizes(&pipeline, build_dispatch(&pipeline));
    mark_aliased_resources(module);
    list_all_variables_in_interface(module);
    const QueryPlan queries = join_query_plans(&pipeline);
    lower_queries(module, spirv_trace_library(), &queries);
    strip_ray_features(module);
    module_write(module);
}

SpirvStatus spirv_link_ray_pipeline(const SpirvRayPipeline *pipeline, const VkAllocationCallbacks *allocator,
                                    SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    if (pipeline->shader_count > SPIRV_MAX_RAY_SHADERS)
        context_refuse(&context, "it has %u stages, over the limit of %d", pipeline->shader_count,
                       SPIRV_MAX_RAY_SHADERS);
    if (pipeline->max_recursion_depth > MAX_RAY_RECURSION_DEPTH)
        context_refuse(&context, "its recursion depth is %u, over the limit of %u",
                       pipeline->max_recursion_depth, MAX_RAY_RECURSION_DEPTH);
    for (uint32_t i = 0; i < pipeline->shader_count && context_ok(&context); i++)
        if (!is_ray_shader_stage(pipeline->shaders[i].stage))
            context_refuse(&context, "stage %u is none of a ray tracing pipeline", i);
    Module *module = module_read(&context, (SpirvWords){runtime, LENGTH_OF(runtime)});
    if (module)
        link_pipeline(pipeline, module);
    context_release(&context);
    return context.status;
}
