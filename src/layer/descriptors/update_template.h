/* Descriptor update templates. A VkDescriptorBufferInfo is larger than a VkAccelerationStructureKHR, so a
 * template that writes acceleration structures gets a packed layout of our own, and each update's data is
 * repacked to it. So does one whose pushes are logged, since packed entries are the arrays of writes. */
#ifndef COPPICE_LAYER_DESCRIPTORS_UPDATE_TEMPLATE_H
#define COPPICE_LAYER_DESCRIPTORS_UPDATE_TEMPLATE_H

#include "layer/device/device.h"

VkResult update_templates_init(Device *device);
void update_templates_finish(Device *device);

#endif
