/* Decides whether a module needs lowering, and runs the passes in order. */
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/passes.h"

/* Reads no further than the first function, and allocates nothing. */
static bool needs_lowering(Context *context, SpirvWords code)
{
    bool has_rays = false;
    bool has_queries = false;
    bool has_ray_stage = false;
    for (Scanner each = scanner_open(context, code); scanner_next(&each) && each.opcode != SpvOpFunction;) {
        has_rays |=
            declares_ray_feature(each.opcode, each.words) || each.opcode == SpvOpTypeAccelerationStructureKHR;
        has_queries |= each.opcode == SpvOpTypeRayQueryKHR;
        has_ray_stage |= each.opcode == SpvOpEntryPoint && each.words.count &&
                         each.words.words[0] >= SpvExecutionModelRayGenerationKHR &&
                         each.words.words[0] <= SpvExecutionModelCallableKHR;
    }
    if (has_queries && has_ray_stage)
        context_refuse(context, "the module has ray queries and a stage of a ray tracing pipeline");
    return context_ok(context) && (has_rays || has_queries) && !has_ray_stage;
}

SpirvStatus spirv_lower(SpirvWords code, SpirvWords library, const VkAllocationCallbacks *allocator,
                        SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    if (!needs_lowering(&context, code))
        return context_ok(&context) ? SPIRV_UNCHANGED : context.status;

    Module *module = module_read(&context, code);
    if (module) {
        lower_descriptors(module);
        lower_queries(module, library);
        strip_ray_features(module);
        module_write(module);
    }
    context_release(&context);
    return context.status;
}

void spirv_result_free(SpirvResult *result, const VkAllocationCallbacks *allocator)
{
    context_free_result(allocator, result->words);
    result->words = NULL;
    result->count = 0;
}
