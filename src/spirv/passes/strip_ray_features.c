#include "spirv/ir/build.h"
#include "spirv/passes/passes.h"

#include <string.h>

/* Compilers declare some of these for what a shader might have used, such as micromaps for one ray flag. */
static bool is_ray_capability(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityRayQueryKHR:
    case SpvCapabilityRayQueryProvisionalKHR:
    case SpvCapabilityRayTracingKHR:
    case SpvCapabilityRayTracingProvisionalKHR:
    case SpvCapabilityRayTracingNV:
    case SpvCapabilityRayTracingMotionBlurNV:
    case SpvCapabilityRayTraversalPrimitiveCullingKHR:
    case SpvCapabilityRayCullMaskKHR:
    case SpvCapabilityShaderInvocationReorderNV:
    case CAPABILITY_INVOCATION_REORDER:
    case CAPABILITY_RAY_QUERY_POSITION_FETCH:
    case CAPABILITY_RAY_TRACING_POSITION_FETCH:
    case CAPABILITY_OPACITY_MICROMAP:
    case CAPABILITY_OPACITY_MICROMAP_EXECUTION_MODE:
        return true;
    default:
        return false;
    }
}

static bool is_ray_extension(SpirvWords operands)
{
    const char *name = (const char *)operands.words;
    return memchr(name, 0, operands.count * sizeof(uint32_t)) &&
           (strstr(name, "_ray_") || strstr(name, "_opacity_micromap") ||
            strstr(name, "_invocation_reorder"));
}

bool declares_ray_feature(uint32_t opcode, SpirvWords operands)
{
    switch (opcode) {
    case SpvOpCapability:
        return operands.count >= 1 && is_ray_capability(operands.words[0]);
    case SpvOpExtension:
        return is_ray_extension(operands);
    case SpvOpExecutionModeId:
        return operands.count >= 2 && operands.words[1] == EXECUTION_MODE_OPACITY_MICROMAP_ID;
    default:
        return false;
    }
}

void strip_ray_features(Module *module)
{
    for (Section section = 0; section <= SECTION_MODES; section++)
        for (Instruction *each = module->sections[section].first; each; each = each->next)
            if (declares_ray_feature(each->opcode, (SpirvWords){each->operands, each->count}))
                instruction_remove(module, each);
    declare_capability(module, SpvCapabilityShader); /* which a ray capability implied */
}
