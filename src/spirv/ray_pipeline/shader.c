#include "spirv/ir/read.h"
#include "spirv/passes/link.h"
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

/* Its interface goes too, as that may list what the shader never uses. */
static void keep_one_entry_point(Module *module, SpvExecutionModel model, const char *name)
{
    bool is_found = false;
    for (Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next) {
        if (is_found || each->opcode != SpvOpEntryPoint || operand(each, 0) != model ||
            strcmp(operand_string(each, 2), name) != 0) {
            instruction_remove(module, each);
            continue;
        }
        is_found = true;
        each->count = (uint16_t)(3 + strlen(name) / sizeof(uint32_t));
    }
    if (!is_found)
        context_refuse(module->context, "its module has no such entry point");
}

static Module *read_shader(Context *context, const SpirvRayShader *shader, SpvExecutionModel model)
{
    Module *module = module_read(context, shader->code);
    if (!module)
        return NULL;
    refuse_other_ray_extensions(module);
    keep_one_entry_point(module, model, shader->entry_point);
    specialize(module, shader->specialization);
    return context_ok(context) ? extract_entry_points(module) : NULL;
}

static void copy_shader(const Pipeline *pipeline, const Module *shader, RayStage *stage)
{
    Module *module = pipeline->module;
    Linker linker = link_open(module, shader);
    for (const Import *each = stage->imports; each; each = each->next)
        link_bind(&linker, each->id, module_find_name(module, each->name));
    stage->imports = NULL;
    if (stage->run_any_hit) {
        uint32_t function = module_new_id(module);
        link_bind(&linker, stage->run_any_hit, function);
        stage->run_any_hit = function;
    }
    stage->function = link_want(&linker, stage->function);
    link_copy(&linker);
    if (shader->version > module->version)
        module->version = shader->version;
}

static void lower_and_copy(const Pipeline *pipeline, Module *shader, RayStage *stage)
{
    if (pipeline->has_vulkan_memory_model &&
        operand(shader->sections[SECTION_MEMORY_MODEL].first, 1) != SpvMemoryModelVulkan)
        upgrade_memory_model(shader);
    spell_out_fast_math(shader);
    unite_float_modes(pipeline, shader);
    lower_descriptors(shader);
    *stage = lower_ray_stage(shader, pipeline->info->max_recursion_depth);
    if (context_ok(shader->context))
        copy_shader(pipeline, shader, stage);
}

void link_shader(Pipeline *pipeline, LinkedShader *linked)
{
    Context *whole = pipeline->module->context;
    const SpirvRayShader *shader = linked->shader;
    const size_t index = (size_t)(shader - pipeline->info->shaders);
    const Stage *stage = find_stage(shader->stage);
    if (!stage) {
        context_refuse(whole, "stage %zu is none of a ray tracing pipeline", index);
        return;
    }

    SpirvResult result = {0};
    Context context = {whole->allocator, &result, .status = SPIRV_LOWERED};
    Module *module = read_shader(&context, shader, stage->model);
    if (module)
        lower_and_copy(pipeline, module, &linked->stage);
    context_release(&context);

    if (context.status == SPIRV_REFUSED)
        context_refuse(whole, "stage %zu, the %s shader \"%.48s\": %s", index, stage->name,
                       shader->entry_point, result.error);
    else if (context_ok(whole))
        whole->status = context.status;
}
