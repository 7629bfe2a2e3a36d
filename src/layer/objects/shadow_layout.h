/* Pipeline layouts on a device with ray tracing pipelines. Each has a shadow layout, with the same sets and
 * the push constants of a linked shader, under which traces run. */
#ifndef COPPICE_LAYER_OBJECTS_SHADOW_LAYOUT_H
#define COPPICE_LAYER_OBJECTS_SHADOW_LAYOUT_H

#include "layer/core/arena.h"
#include "layer/device/device.h"

#include <stdatomic.h>

typedef struct ShadowLayout {
    HandleEntry entry; /* by the application's layout */
    VkPipelineLayout handle;
    atomic_uint references; /* that layout and its ray tracing pipelines */
} ShadowLayout;

VkResult shadow_layouts_init(Device *device);
void shadow_layouts_finish(Device *device);

/* As the application's calls do: with a shadow, if the device needs one. */
VkResult pipeline_layout_create(const Device *device, const VkPipelineLayoutCreateInfo *app_info,
                                const VkAllocationCallbacks *allocator, VkPipelineLayout *layout);
void pipeline_layout_destroy(const Device *device, VkPipelineLayout layout,
                             const VkAllocationCallbacks *allocator);

/* NULL for a null handle. */
ShadowLayout *shadow_layout_of(const Device *device, VkPipelineLayout layout);
/* `shadow` may be NULL. */
void shadow_layout_release(const Device *device, ShadowLayout *shadow);

/* Ray stages read their push constants from memory, so they leave the ranges that the driver gets. */
void push_ranges_translate(Arena *arena, uint32_t *count, const VkPushConstantRange **ranges);

#endif
