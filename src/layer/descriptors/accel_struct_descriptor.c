#include "layer/descriptors/accel_struct_descriptor.h"

#include "accel/empty_structure.h"
#include "coppice/format.h"
#include "layer/objects/accel_struct.h"
#include "shared/tlas_descriptor.h"

#include <string.h>

_Static_assert(offsetof(CoppiceHeader, reserved[2]) == TLAS_DESCRIPTOR_ADDRESS_OFFSET &&
                   sizeof(CoppiceHeader) == TLAS_DESCRIPTOR_RANGE,
               "a TLAS's header can be its descriptor's buffer");

/* The empty TLAS is not the library's, which would take a vkAllocateMemory of its own. It lasts as long as
 * the suballocator. */
VkResult null_descriptor_init(Device *device)
{
    Suballocation *range;
    VkResult result = suballocate(device, ACCEL_EMPTY_STRUCTURE_SIZE, &range);
    if (result == VK_SUCCESS)
        result = suballocate(device, TLAS_DESCRIPTOR_RANGE, &device->null_descriptor);
    if (result != VK_SUCCESS)
        return result;
    const VkDeviceAddress empty_tlas = accel_write_empty_structure(range->mapped, range->address);
    memcpy((char *)device->null_descriptor->mapped + TLAS_DESCRIPTOR_ADDRESS_OFFSET, &empty_tlas,
           sizeof empty_tlas);
    return VK_SUCCESS;
}

void null_descriptor_finish(Device *device)
{
    suballocation_free(device, device->null_descriptor);
}

VkDescriptorBufferInfo accel_struct_descriptor(const Device *device, VkAccelerationStructureKHR handle)
{
    const AccelStruct *accel_struct = accel_struct_of(handle);
    const Suballocation *data = accel_struct && accel_struct->descriptor_data ? accel_struct->descriptor_data
                                                                              : device->null_descriptor;
    return (VkDescriptorBufferInfo){data->buffer, data->offset, (VkDeviceSize)1 << data->size_log2};
}
