/* To the driver, an acceleration structure descriptor is a storage buffer that holds the TLAS's address. */
#ifndef COPPICE_LAYER_DESCRIPTORS_ACCEL_STRUCT_DESCRIPTOR_H
#define COPPICE_LAYER_DESCRIPTORS_ACCEL_STRUCT_DESCRIPTOR_H

#include "layer/device/device.h"

/* A null handle gets the address of an empty TLAS, which these two keep. */
VkResult null_descriptor_init(Device *device);
void null_descriptor_finish(Device *device);

VkDescriptorBufferInfo accel_struct_descriptor(const Device *device, VkAccelerationStructureKHR handle);

#endif
