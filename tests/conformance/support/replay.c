#include "replay.h"

#include <string.h>

#define USAGE                                                                                                \
    (VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)

enum {
    OFFSET_IN_BUFFER = 512
};

typedef struct Capture {
    OpaqueAddresses addresses;
    VkDeviceAddress tlas;
    uint8_t opaque_data[MAX_DESCRIPTOR_SIZE], descriptor[MAX_DESCRIPTOR_SIZE];
} Capture;

Buffer replayable_buffer(VkDeviceSize size, OpaqueAddresses *addresses)
{
    const VkBufferOpaqueCaptureAddressCreateInfo buffer_at = {
        VK_STRUCTURE_TYPE_BUFFER_OPAQUE_CAPTURE_ADDRESS_CREATE_INFO, NULL, addresses->buffer};
    const VkMemoryOpaqueCaptureAddressAllocateInfo memory_at = {
        VK_STRUCTURE_TYPE_MEMORY_OPAQUE_CAPTURE_ADDRESS_ALLOCATE_INFO, NULL, addresses->memory};
    VkBuffer buffer =
        buffer_unbound(size, USAGE, VK_BUFFER_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT, &buffer_at);
    VkDeviceMemory memory = buffer_bind(
        buffer, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT | VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT,
        &memory_at);
    const VkBufferDeviceAddressInfo buffer_info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                                   buffer};
    const VkDeviceMemoryOpaqueCaptureAddressInfo memory_info = {
        VK_STRUCTURE_TYPE_DEVICE_MEMORY_OPAQUE_CAPTURE_ADDRESS_INFO, NULL, memory};
    addresses->buffer = vkGetBufferOpaqueCaptureAddress(device.handle, &buffer_info);
    addresses->memory = vkGetDeviceMemoryOpaqueCaptureAddress(device.handle, &memory_info);
    return (Buffer){buffer, 0, size, vkGetBufferDeviceAddress(device.handle, &buffer_info)};
}

static Buffer replayable_storage(VkDeviceSize size, Capture *capture)
{
    return buffer_part(replayable_buffer(OFFSET_IN_BUFFER + size, &capture->addresses), OFFSET_IN_BUFFER,
                       size);
}

/* The data must be no longer than the device says. */
static void get_opaque_data(const AccelStruct *tlas, uint8_t data[MAX_DESCRIPTOR_SIZE])
{
    VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
    device_get_properties(&sizes);
    const size_t size = sizes.accelerationStructureCaptureReplayDescriptorDataSize;
    assert_in_range(size, 0, MAX_DESCRIPTOR_SIZE - 1);
    const VkAccelerationStructureCaptureDescriptorDataInfoEXT info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CAPTURE_DESCRIPTOR_DATA_INFO_EXT,
        .accelerationStructure = tlas->handle};
    memset(data, 0xAB, MAX_DESCRIPTOR_SIZE);
    CHECK(DEVICE_FUNCTION(vkGetAccelerationStructureOpaqueCaptureDescriptorDataEXT)(device.handle, &info,
                                                                                    data));
    assert_int_equal(data[size], 0xAB);
}

const AccelStruct *replayed_tlas(const AccelStruct *original, VkAccelerationStructureCreateFlagsKHR flags,
                                 WriteTlasDescriptor *write)
{
    const bool replays_addresses = device.accel_struct_features.accelerationStructureCaptureReplay;
    const bool has_opaque_data =
        flags & VK_ACCELERATION_STRUCTURE_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;
    AccelStruct *tlas = describe(original->flags, original->geometry_count, original->geometries);
    tlas->create_flags =
        flags |
        (replays_addresses ? VK_ACCELERATION_STRUCTURE_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT_KHR : 0);
    const VkDeviceSize size = sizes_of(tlas).accelerationStructureSize;
    const Buffer kept = replays_addresses ? (Buffer){0} : buffer_create("TLAS", size, 0);

    Capture capture = {0};
    begin_scope();
    create_in(tlas, replays_addresses ? replayable_storage(size, &capture) : kept);
    capture.tlas = tlas->address;
    write(capture.descriptor, tlas->address);
    if (has_opaque_data)
        get_opaque_data(tlas, capture.opaque_data);
    end_scope();

    const VkOpaqueCaptureDescriptorDataCreateInfoEXT opaque = {
        VK_STRUCTURE_TYPE_OPAQUE_CAPTURE_DESCRIPTOR_DATA_CREATE_INFO_EXT, NULL, capture.opaque_data};
    tlas->create_chain = has_opaque_data ? &opaque : NULL;
    create_in(tlas, replays_addresses ? replayable_storage(size, &capture) : kept);
    tlas->create_chain = NULL;
    assert_int_equal(tlas->address, capture.tlas);
    uint8_t descriptor[MAX_DESCRIPTOR_SIZE] = {0};
    write(descriptor, tlas->address);
    assert_memory_equal(descriptor, capture.descriptor, sizeof descriptor);
    return build(tlas);
}
