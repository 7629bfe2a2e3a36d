/* Copies, serialization, queries and decoding: each is one call into metakernels/copy.grl. */
#include "accel/copy.h"

#include <string.h>

#include "accel/device.h"
#include "accel/recorder.h"
#include "accel/stamp.h"
#include "coppice/format.h"

static_assert(offsetof(CoppiceHeader, leaf_count) == 20 && offsetof(CoppiceHeader, geometry_count) == 24 &&
                  offsetof(CoppiceHeader, primitive_count) == 28 &&
                  offsetof(CoppiceHeader, block_count) == 40 &&
                  offsetof(CoppiceSerializedHeader, structure_size) == 40,
              "metakernels/copy.grl loads from these offsets");

static VkResult reject_null(CoppiceRecorder *recorder, const char *action)
{
    accel_log(accel_recorder_device(recorder), COPPICE_LOG_ERROR, "cannot %s: an address is null", action);
    return VK_ERROR_UNKNOWN;
}

VkResult coppice_cmd_copy(CoppiceRecorder *recorder, VkDeviceAddress source, VkDeviceAddress destination)
{
    if (!source || !destination)
        return reject_null(recorder, "copy");
    return accel_run(recorder, 1, &(AccelCall){"copy.clone", 2, {source, destination}});
}

/* Runs a call whose argument `index` is a word for its checksum. */
static VkResult run_with_checksum(CoppiceRecorder *recorder, AccelCall *call, uint32_t index)
{
    void *space;
    const VkResult result = accel_upload(recorder, sizeof(uint32_t), &space, &call->arguments[index]);
    if (result != VK_SUCCESS)
        return result;
    *(uint32_t *)space = 0;
    return accel_run(recorder, 1, call);
}

VkResult accel_cmd_serialize(CoppiceRecorder *recorder, VkDeviceAddress structure, VkDeviceSize max_size,
                             VkDeviceAddress data)
{
    if (!structure || !data)
        return reject_null(recorder, "serialize");
    AccelCall call = {"copy.serialize", 6, {structure, data, [5] = max_size / COPPICE_BLOCK}};
    memcpy(&call.arguments[3], accel_driver_uuid(accel_recorder_device(recorder)), VK_UUID_SIZE);
    return run_with_checksum(recorder, &call, 2);
}

VkResult coppice_cmd_serialize(CoppiceRecorder *recorder, VkDeviceAddress structure, VkDeviceAddress data)
{
    return accel_cmd_serialize(recorder, structure, VK_WHOLE_SIZE, data);
}

VkResult coppice_cmd_deserialize(CoppiceRecorder *recorder, VkDeviceAddress data, VkDeviceAddress structure,
                                 VkDeviceSize capacity)
{
    if (!data || !structure)
        return reject_null(recorder, "deserialize");
    /* Kernels count a structure's sixteen-byte pieces in 32 bits. The largest structure has fewer. */
    const uint64_t max_blocks = UINT32_MAX / (COPPICE_BLOCK / 16), blocks = capacity / COPPICE_BLOCK;
    AccelCall call = {"copy.deserialize", 5, {data, structure, 0, blocks < max_blocks ? blocks : max_blocks}};
    void *counter;
    const VkResult result = accel_upload(recorder, sizeof(uint32_t), &counter, &call.arguments[2]);
    if (result != VK_SUCCESS)
        return result;
    *(uint32_t *)counter = accel_take_stamps(accel_recorder_device(recorder), 1);
    return run_with_checksum(recorder, &call, 4);
}

bool coppice_is_compatible(const uint8_t version[2 * VK_UUID_SIZE])
{
    static const uint32_t format_uuid[] = {COPPICE_FORMAT_UUID};
    return memcmp(version + VK_UUID_SIZE, format_uuid, VK_UUID_SIZE) == 0;
}

VkResult coppice_cmd_write_properties(CoppiceRecorder *recorder, uint32_t count,
                                      const VkDeviceAddress *structures, CoppiceProperty property,
                                      VkDeviceAddress results)
{
    if ((uint32_t)property > COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS) {
        accel_log(accel_recorder_device(recorder), COPPICE_LOG_ERROR, "%u is not a CoppiceProperty",
                  (uint32_t)property);
        return VK_ERROR_UNKNOWN;
    }
    if (count == 0)
        return VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++)
        if (!structures[i] || !results)
            return reject_null(recorder, "write properties");
    void *space;
    VkDeviceAddress address;
    const VkResult result = accel_upload(recorder, count * sizeof *structures, &space, &address);
    if (result != VK_SUCCESS)
        return result;
    memcpy(space, structures, count * sizeof *structures);
    return accel_run(recorder, 1, &(AccelCall){"copy.properties", 4, {address, results, count, property}});
}

VkResult coppice_cmd_decode(CoppiceRecorder *recorder, VkDeviceAddress structure, VkDeviceAddress output,
                            VkDeviceSize capacity)
{
    if (!structure || !output)
        return reject_null(recorder, "decode");
    if (capacity < sizeof(CoppiceDecodedHeader)) {
        accel_log(accel_recorder_device(recorder), COPPICE_LOG_ERROR,
                  "cannot decode: the output has no room for its header");
        return VK_ERROR_UNKNOWN;
    }
    return accel_run(recorder, 1, &(AccelCall){"copy.decode", 3, {structure, output, capacity}});
}
