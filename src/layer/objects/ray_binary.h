/* The binary of a ray tracing pipeline is the SPIR-V of its own stages. The driver's code would not do: a
 * library has none, and group handles are made from the SPIR-V. Its handle is the record's address. */
#ifndef COPPICE_LAYER_OBJECTS_RAY_BINARY_H
#define COPPICE_LAYER_OBJECTS_RAY_BINARY_H

#include "layer/objects/ray_shader.h"

typedef struct RayBinary {
    HandleEntry entry;
    size_t count;
    uint32_t words[]; /* the data that the application saves */
} RayBinary;

VkResult ray_binaries_init(Device *device);
void ray_binaries_finish(Device *device);

/* NULL for one of the driver's. */
RayBinary *ray_binary_of(const Device *device, VkPipelineBinaryKHR handle);

/* A record with no handle, which device_free frees, or NULL if memory runs out. */
RayBinary *ray_binary_capture(const Device *device, uint32_t count, RayShader *const *shaders);

/* Whether saved data starts as ours does. */
bool is_ray_binary_data(VkPipelineBinaryDataKHR data);
VkResult ray_binary_create(const Device *device, VkPipelineBinaryDataKHR data,
                           const VkAllocationCallbacks *allocator, VkPipelineBinaryKHR *handle);

static inline VkPipelineBinaryDataKHR ray_binary_data(RayBinary *binary)
{
    return (VkPipelineBinaryDataKHR){binary->count * sizeof *binary->words, binary->words};
}

/* False unless the binary has `count` stages, and this one lies within it. */
bool ray_binary_stage(const RayBinary *binary, uint32_t count, uint32_t index, SpirvWords *code);

#endif
