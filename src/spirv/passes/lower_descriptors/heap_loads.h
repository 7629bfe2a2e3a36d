/* TLASes that a shader loads straight from the resource heap, by SPV_EXT_descriptor_heap. */
#ifndef COPPICE_SPIRV_HEAP_LOADS_H
#define COPPICE_SPIRV_HEAP_LOADS_H

#include "spirv/passes/lower_descriptors/address_buffers.h"

/* The heap's types get storage buffers in their place, and each load converts the address that it finds. */
void lower_heap_loads(AddressBuffers *buffers);

#endif
