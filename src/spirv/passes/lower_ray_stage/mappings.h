/* Applies a stage's heap mappings in its code. The driver could not: each stage has its own, and it knows of
 * neither the shader record nor the application's push data. */
#ifndef COPPICE_SPIRV_MAPPINGS_H
#define COPPICE_SPIRV_MAPPINGS_H

#include "spirv/passes/lower_ray_stage/stage.h"

/* A variable and its mapping. */
typedef struct Mapped {
    const SpirvMapping *mapping;
    uint32_t resource;      /* its SPIRV_RESOURCE_ bit */
    uint32_t first_element; /* its binding, counted from the mapping's first */
    uint32_t variable;
    const Instruction *element; /* its type, or that of its array's elements */
    bool is_array;

    /* Of mapped_descriptors.c. */
    uint32_t element_pointer;
    uint32_t sampler_variable, sampler_pointer; /* of a combined image sampler that has been split */
    uint32_t sampler_binding; /* an embedded one goes by its mapping until the shader is linked */
} Mapped;

typedef struct MappingPass {
    StagePass *stage;
    const SpirvHeaps *heaps;
    IdMap descriptors, buffers; /* a Mapped by variable, in one of the two */
    IdMap samplers;             /* from a pointer to the image of a split descriptor, to one to its sampler */
    bool reads_record_indices;
} MappingPass;

/* mappings.c */
void apply_mappings(StagePass *stage, const StageHeaps *heaps);

/* places.c. An address is a uvec2. */
uint32_t build_address_plus(Cursor at, uint32_t address, uint32_t low, uint32_t high);
uint32_t build_place_address(StagePass *pass, Cursor at, SpirvPlace place);
uint32_t build_load_at(Cursor at, BasicType type, uint32_t address);

/* mapped_descriptors.c: each variable becomes an array over its heap, and each use works out its index. */
void declare_heap_array(MappingPass *pass, Mapped *mapped, Instruction *variable);
void index_heap_arrays(MappingPass *pass);

/* split_samplers.c: pointers to combined image samplers go in pairs, and a load combines the two again. */
uint32_t declare_sampler_type(Module *module);
void recombine_samplers(MappingPass *pass);

/* mapped_buffers.c: a buffer that has no descriptor becomes a buffer reference. */
void address_mapped_buffers(MappingPass *pass);

#endif
