/* On a device with ray tracing pipelines, logs the descriptors of the compute and the ray tracing bind point.
 * Those for rays reach the driver only at a trace. */
#ifndef COPPICE_LAYER_DESCRIPTORS_BIND_POINTS_H
#define COPPICE_LAYER_DESCRIPTORS_BIND_POINTS_H

#include "layer/device/device.h"

/* Newer commands name bind points by their stages. 0 for one that has no log. */
VkShaderStageFlags logged_stages_of(VkPipelineBindPoint point);

/* The writes are already translated. */
void log_pushed_descriptors(const Device *device, VkCommandBuffer handle, VkShaderStageFlags stages,
                            VkPipelineLayout layout, uint32_t set, uint32_t count,
                            const VkWriteDescriptorSet *writes);

#endif
