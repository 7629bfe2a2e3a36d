/* VK_EXT_descriptor_heap: where a shader's bindings find their resources. */
#ifndef COPPICE_SPIRV_HEAP_H
#define COPPICE_SPIRV_HEAP_H

#include "spirv/lower.h"

/* The bits of VkSpirvResourceTypeFlagsEXT. */
enum {
    SPIRV_RESOURCE_SAMPLER = 0x1,
    SPIRV_RESOURCE_SAMPLED_IMAGE = 0x2,
    SPIRV_RESOURCE_READ_ONLY_IMAGE = 0x4,
    SPIRV_RESOURCE_READ_WRITE_IMAGE = 0x8,
    SPIRV_RESOURCE_COMBINED_IMAGE = 0x10,
    SPIRV_RESOURCE_UNIFORM_BUFFER = 0x20,
    SPIRV_RESOURCE_READ_ONLY_BUFFER = 0x40,
    SPIRV_RESOURCE_READ_WRITE_BUFFER = 0x80,
    SPIRV_RESOURCE_TLAS = 0x100,
    SPIRV_RESOURCE_ANY = 0x1FF,
};

typedef enum SpirvMemory {
    SPIRV_NOWHERE,
    SPIRV_IN_PUSH_DATA,
    SPIRV_AT_PUSHED_ADDRESS,
    SPIRV_IN_SHADER_RECORD,
} SpirvMemory;

typedef struct SpirvPlace {
    SpirvMemory memory;
    uint32_t offset;
    uint32_t push_offset; /* of the pushed address */
} SpirvPlace;

/* An offset in a heap: offset + (the index at `place`) * index_stride + (the element) * array_stride. */
typedef struct SpirvHeapOffset {
    SpirvPlace place;
    uint32_t offset, index_stride, array_stride;
} SpirvHeapOffset;

typedef enum SpirvMappingKind {
    SPIRV_MAPS_DESCRIPTORS, /* at a heap offset */
    SPIRV_MAPS_INDEX_ARRAY, /* likewise, but each element has an index of its own from the place on */
    SPIRV_MAPS_HEAP_DATA,   /* the buffer itself lies at the heap offset */
    SPIRV_MAPS_DATA,        /* the buffer lies at the place */
    SPIRV_MAPS_ADDRESS,     /* the address of the buffer or TLAS does */
} SpirvMappingKind;

/* A VkDescriptorSetAndBindingMappingEXT. It has no padding, so its bytes can be hashed. */
typedef struct SpirvMapping {
    uint32_t set, first_binding, binding_count, resource_mask;
    SpirvMappingKind kind;
    SpirvHeapOffset resource, sampler; /* the second is for combined image samplers */
    VkBool32 has_combined_index;
    VkBool32 converts_ycbcr; /* its embedded sampler does */
    uint32_t reserved;
    uint64_t embedded_sampler; /* a hash of it, or 0 */
} SpirvMapping;

/* A linked shader works out its stages' mappings itself, and has only these bindings, in set 0. Each of the
 * first three is an array over a whole heap. Each embedded sampler follows, alone or combined with such an
 * array of images. */
enum {
    SPIRV_HEAP_BUFFERS,
    SPIRV_HEAP_IMAGES,
    SPIRV_HEAP_SAMPLERS,
    SPIRV_FIRST_EMBEDDED_SAMPLER,
};

typedef struct SpirvHeaps {
    uint32_t strides[SPIRV_FIRST_EMBEDDED_SAMPLER]; /* of those arrays: the descriptors' alignments */
    const uint64_t *embedded_samplers;              /* their hashes, in ascending order */
    uint32_t embedded_sampler_count;
} SpirvHeaps;

/* The result has a SpirvBinding for each variable of a TLAS or a storage buffer. */
typedef struct SpirvBinding {
    uint32_t set, binding;
    VkBool32 is_tlas;
} SpirvBinding;

/* SPIRV_UNCHANGED, and no result, if it has no TLAS. */
SpirvStatus spirv_list_buffer_bindings(SpirvWords code, const VkAllocationCallbacks *allocator,
                                       SpirvResult *result);

#endif
