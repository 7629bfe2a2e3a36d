/* What outlives a process and holds lowered shaders must be tied to the layer that lowered them. */
#ifndef COPPICE_LAYER_DEVICE_LOWERING_HASH_H
#define COPPICE_LAYER_DEVICE_LOWERING_HASH_H

#include "layer/core/hash.h"
#include "layer/device/shader_hashes.h"
#include "shared/tlas_descriptor.h"

/* Changes with the traversal, and with where it finds a TLAS's address. */
static inline uint64_t lowering_hash(void)
{
    return hash_append(linkable_modules_hash, TLAS_DESCRIPTOR_ADDRESS_OFFSET);
}

/* For a key or a UUID of the driver's, by which an application tells whether what it saved still holds. */
static inline void mix_in_lowering_hash(uint8_t *bytes, size_t size)
{
    const uint64_t hash = lowering_hash();
    for (size_t i = 0; i < size && i < sizeof hash; i++)
        bytes[i] ^= (uint8_t)(hash >> (8 * i));
}

#endif
