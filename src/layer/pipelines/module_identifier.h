/* VK_EXT_shader_module_identifier. The driver identifies the lowered code. A module with ray stages is
 * identified by the hash of its own code, as the driver never sees those. */
#ifndef COPPICE_LAYER_PIPELINES_MODULE_IDENTIFIER_H
#define COPPICE_LAYER_PIPELINES_MODULE_IDENTIFIER_H

#include "layer/device/device.h"

/* NULL unless the stage gives an identifier in place of code. */
const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *
stage_identifier(const VkPipelineShaderStageCreateInfo *stage);

/* The ray_code_hash of a ray stage's code, in whichever way it is given. */
uint64_t ray_stage_code_hash(const Device *device, const VkPipelineShaderStageCreateInfo *stage);

#endif
