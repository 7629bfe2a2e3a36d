/* The setting "capture": each build is followed by a serialization into mapped memory, which is saved to a
 * file once the device has executed it. */
#ifndef COPPICE_LAYER_DEBUGGING_CAPTURE_H
#define COPPICE_LAYER_DEBUGGING_CAPTURE_H

#include "layer/device/device.h"

bool capture_is_on(const Device *device);
VkResult capture_init(Device *device);
void capture_finish(Device *device);

/* Without the setting, the rest do nothing. */

/* Call it after `recorder` has recorded these builds. What cannot be captured is left out, with a warning. */
VkResult capture_builds(Device *device, VkCommandBuffer command_buffer, CoppiceRecorder *recorder,
                        uint32_t count, const VkAccelerationStructureBuildGeometryInfoKHR *infos);

/* Saves what the device has finished. It precedes each submission, which may write the same memory again. */
void capture_save(Device *device);

/* Saves too, and then frees the captures of a command buffer that is being reset or freed. */
void capture_release(Device *device, VkCommandBuffer command_buffer);

#endif
