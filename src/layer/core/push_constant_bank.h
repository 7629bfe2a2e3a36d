/* VK_NV_push_constant_bank. Our kernels and ray stages have bank 0 alone. */
#ifndef COPPICE_LAYER_CORE_PUSH_CONSTANT_BANK_H
#define COPPICE_LAYER_CORE_PUSH_CONSTANT_BANK_H

#include "layer/core/chain.h"
#include "layer/core/newer_vulkan.h"

static inline uint32_t push_constant_bank_of(const void *chain)
{
    const VkPushConstantBankInfoNV *info = chain_find(chain, VK_STRUCTURE_TYPE_PUSH_CONSTANT_BANK_INFO_NV);
    return info ? info->bank : 0;
}

#endif
