/* Passes an application's shader through src/spirv. Every hook that takes SPIR-V calls this. */
#ifndef COPPICE_LAYER_PIPELINES_LOWERING_H
#define COPPICE_LAYER_PIPELINES_LOWERING_H

#include "layer/core/arena.h"
#include "layer/device/device.h"

/* If there is anything to lower, replaces `*words` and `*size`, in bytes, with lowered code in the arena. */
VkResult lower_shader(Arena *arena, const Device *device, const uint32_t **words, size_t *size);

#endif
