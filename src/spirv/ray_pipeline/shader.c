#include "spirv/ir/read.h"
#include "spirv/passes/extract.h"
#include "spirv/passes/passes.h"
#include "spirv/ray_pipeline/pipeline.h"

#include <string.h>

typedef struct Stage {
    VkShaderStageFlagBits bit;
    SpvExecutionModel model;
    const char *name;
} Stage;

static const Stage *find_stage(VkShaderStageFlagBits bit)
{
    static const Stage stages[] = {
        {VK_SHADER_STAGE_RAYGEN_BIT_KHR, SpvExecutionModelRayGenerationKHR, "ray generation"},
        {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, SpvExecutionModelClosestHitKHR, "closest-hit"},
        {VK_SHADER_STAGE_ANY_HIT_BIT_KHR, SpvExecutionModelAnyHitKHR, "any-hit"},
        {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, SpvExecutionModelIntersectionKHR, "intersection"},
        {VK_SHADER_STAGE_MISS_BIT_KHR, SpvExecutionModelMissKHR, "miss"},
        {VK_SHADER_STAGE_CALLABLE_BIT_KHR, SpvExecutionModelCallableKHR, "callable"},
    };
    for (size_t i = 0; i < LENGTH_OF(stages); i++)
        if (stages[i].bit == bit)
            return &stages[i];
    return NULL;
}

static void refuse_other_ray_extensions(const Module *module)
{
    static const char *const parts[] = {"SPV_NV_ray_tracing", "_invocation_reorder",
                                        "_cluster_acceleration_structure", "_linear_swept_spheres",
                                        "_displacement_micromap"};
    for (const Instruction *each = module->sections[SECTION_EXTENSIONS].first; each; each = each->next)
        for (size_t i = 0; i < LENGTH_OF(parts); i++)
            if (strstr(operand_string(each, 0), parts[i]))
                context_refuse(module->context, "it uses %s, which is not supported",
                               operand_string(each, 0));
}

/* An interface may list what its shader never uses. */
static void drop_interfaces(Module *module)
{
    for (Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        if (each->opcode == SpvOpEntryPoint)
            each->count = (uint16_t)(3 + strlen(operand_string(each, 2)) / sizeof(uint32_t));
}

static Module *extract_shader(Context *context, const LinkSource *source, const SpirvRayShader *shader)
{
    const Instruction *entry = source->module->sections[SECTION_ENTRY_POINTS].first;
    SpvExecutionModel model = find_stage(shader->stage)->model;
    while (entry && (entry->opcode != SpvOpEntryPoint || operand(entry, 0) != model ||
                     strcmp(operand_string(entry, 2), shader->entry_point) != 0))
        entry = entry->next;
    if (!entry)
        context_refuse(context, "its module has no such entry point");
    return entry ? extract_entry_point(context, source, entry) : NULL;
}

static void copy_shader(Pipeline *pipeline, const Module *shader, LinkedShader *linked,
                        const QueryPlan *queries)
{
    RayStage *stage = &linked->stage;
    Module *module = pipeline->module;
    Linker linker = link_open(shader->context, module, link_source(shader));
    for (const Import *each = stage->imports; each; each = each->next)
        link_bind(&linker, each->id, module_find_name(module, each->name));
    if (stage->run_any_hit) {
        uint32_t function = module_new_id(module);
        link_bind(&linker, stage->run_any_hit, function);
        stage->run_any_hit = function;
    }
    stage->function = link_want(&linker, stage->function);
    link_copy(&linker);
    add_query_plan(pipeline, linked, queries, &linker.new_ids);
    stage->imports = NULL;
    stage->frame.live_queries = (IdMap){0};
    if (shader->version > module->version)
        module->version = shader->version;
}

static void lower_and_copy(Pipeline *pipeline, Module *shader, LinkedShader *linked)
{
    if (pipeline->has_vulkan_memory_model &&
        operand(shader->sections[SECTION_MEMORY_MODEL].first, 1) != SpvMemoryModelVulkan)
        upgrade_memory_model(shader);
    spell_out_fast_math(shader);
    unite_float_modes(pipeline, shader);
    const StageHeaps heaps = {pipeline->info->heaps, linked->shader->mappings, linked->shader->mapping_count,
                              lower_descriptors(shader)};
    const QueryPlan queries = plan_queries(shader);
    linked->stage = lower_ray_stage(shader, &heaps);
    if (context_ok(shader->context))
        copy_shader(pipeline, shader, linked, &queries);
}

/* Ends a context that has worked on a shader, and passes its failure on. */
static void close_context(const Pipeline *pipeline, const SpirvRayShader *shader, Context *context)
{
    Context *whole = pipeline->module->context;
    context_release(context);
    if (context->status == SPIRV_REFUSED)
        context_refuse(whole, "stage %td, the %s shader \"%.48s\": %s", shader - pipeline->info->shaders,
                       find_stage(shader->stage)->name, shader->entry_point, context->result->error);
    else if (context_ok(whole))
        whole->status = context->status;
}

static void link_shader(Pipeline *pipeline, const LinkSource *source, LinkedShader *linked)
{
    Context context = {pipeline->module->context->allocator, &(SpirvResult){0}, .status = SPIRV_LOWERED};
    Module *module = extract_shader(&context, source, linked->shader);
    if (module) {
        specialize(module, linked->shader->specialization);
        lower_and_copy(pipeline, module, linked);
    }
    close_context(pipeline, linked->shader, &context);
}

bool is_ray_shader_stage(VkShaderStageFlagBits stage)
{
    return find_stage(stage);
}

void link_shaders_of_module(Pipeline *pipeline, LinkedShader *first)
{
    const Context *whole = pipeline->module->context;
    Context context = {whole->allocator, &(SpirvResult){0}, .status = SPIRV_LOWERED};
    Module *module = module_read(&context, first->shader->code);
    if (module) {
        refuse_other_ray_extensions(module);
        drop_interfaces(module);
        const LinkSource source = prepare_extraction(module);
        for (LinkedShader *each = first; each && context_ok(&context) && context_ok(whole);
             each = each->next_of_module)
            link_shader(pipeline, &source, each);
    }
    close_context(pipeline, first->shader, &context);
}
