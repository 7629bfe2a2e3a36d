#include "spirv/ray_pipeline/prepared.h"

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

bool is_ray_shader_stage(VkShaderStageFlagBits stage)
{
    return find_stage(stage);
}

SpvExecutionModel execution_model_of(VkShaderStageFlagBits stage)
{
    return find_stage(stage)->model;
}

void close_shader_context(Context *whole, Context *context, const SpirvRayShader *shaders, size_t index)
{
    context_release(context);
    if (context->status == SPIRV_REFUSED)
        context_refuse(whole, "stage %zu, the %s shader \"%.48s\": %s", index,
                       find_stage(shaders[index].stage)->name, shaders[index].entry_point,
                       context->result->error);
    else if (context_ok(whole))
        whole->status = context->status;
}
