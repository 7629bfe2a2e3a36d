/* Capture and replay of addresses, and of a TLAS's descriptor. */
#ifndef CONFORMANCE_REPLAY_H
#define CONFORMANCE_REPLAY_H

#include "accel_struct.h"

enum {
    MAX_DESCRIPTOR_SIZE = 256
};

typedef struct OpaqueAddresses {
    uint64_t buffer, memory;
} OpaqueAddresses;

/* For acceleration structures. It lies at `addresses`, or anywhere if they are zero, and they are captured.
 */
Buffer replayable_buffer(VkDeviceSize size, OpaqueAddresses *addresses);

typedef void WriteTlasDescriptor(uint8_t *descriptor, VkDeviceAddress tlas);

/* Creates a TLAS and destroys it. Then creates it again from what was captured, requires that its address and
 * its descriptor are the same, and only then builds it as `original` was built. Where the driver can replay
 * addresses, its buffer and memory are destroyed and replayed too. */
const AccelStruct *replayed_tlas(const AccelStruct *original, VkAccelerationStructureCreateFlagsKHR flags,
                                 WriteTlasDescriptor *write);

#endif
