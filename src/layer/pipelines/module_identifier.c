#include "layer/pipelines/module_identifier.h"

#include "layer/core/chain.h"
#include "layer/core/hook.h"
#include "layer/objects/ray_shader.h"
#include "layer/pipelines/lowering.h"

#include <string.h>

const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *
stage_identifier(const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *info =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    return info && info->identifierSize ? info : NULL;
}

uint64_t ray_stage_code_hash(const Device *device, const VkPipelineShaderStageCreateInfo *stage)
{
    const RayCode *kept = ray_module_code(device, stage->module);
    if (kept)
        return kept->hash;
    const VkShaderModuleCreateInfo *code =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code)
        return ray_code_hash((SpirvWords){code->pCode, code->codeSize / sizeof *code->pCode});
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier = stage_identifier(stage);
    uint64_t hash = 0;
    if (identifier && identifier->identifierSize == sizeof hash)
        memcpy(&hash, identifier->pIdentifier, sizeof hash);
    return hash;
}

static void identify_by_hash(VkShaderModuleIdentifierEXT *identifier, uint64_t hash)
{
    identifier->identifierSize = sizeof hash;
    memcpy(identifier->identifier, &hash, sizeof hash);
}

static VKAPI_ATTR void VKAPI_CALL identify_module(VkDevice handle, VkShaderModule module,
                                                  VkShaderModuleIdentifierEXT *identifier)
{
    const Device *device = device_of(handle);
    const RayCode *code = device_has_ray_pipelines(device) ? ray_module_code(device, module) : NULL;
    if (code && spirv_has_ray_stages((SpirvWords){code->words, code->count}))
        identify_by_hash(identifier, code->hash);
    else
        device->next.GetShaderModuleIdentifier(handle, module, identifier);
}

/* Code that cannot be lowered gets an identifier that is in no cache of the driver's. */
static VKAPI_ATTR void VKAPI_CALL identify_code(VkDevice handle, const VkShaderModuleCreateInfo *app_info,
                                                VkShaderModuleIdentifierEXT *identifier)
{
    const Device *device = device_of(handle);
    const SpirvWords code = {app_info->pCode, app_info->codeSize / sizeof *app_info->pCode};
    Arena arena;
    arena_begin(&arena, &device->allocator);
    VkShaderModuleCreateInfo info = *app_info;
    if ((device_has_ray_pipelines(device) && spirv_has_ray_stages(code)) ||
        lower_shader(&arena, device, &info.pCode, &info.codeSize) != VK_SUCCESS)
        identify_by_hash(identifier, ray_code_hash(code));
    else
        device->next.GetShaderModuleCreateInfoIdentifier(handle, &info, identifier);
    arena_end(&arena);
}

const Hook module_identifier_hooks[] = {
    HOOK(vkGetShaderModuleIdentifierEXT, identify_module),
    HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, identify_code),
    {0},
};
