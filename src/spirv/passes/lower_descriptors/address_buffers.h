/* The storage buffers that stand for acceleration structure descriptors. Each holds an address. */
#ifndef COPPICE_SPIRV_ADDRESS_BUFFERS_H
#define COPPICE_SPIRV_ADDRESS_BUFFERS_H

#include "spirv/ir/build.h"

typedef struct AddressBuffers {
    Module *module;
    bool may_be_non_uniform;  /* the module may index descriptors so */
    uint32_t block_type;      /* of a buffer */
    uint32_t address_pointer; /* the type of a pointer to its member */
    uint32_t fetch_function;  /* reads from any of `passed_arrays` */
    WordList passed_arrays;   /* the variables of arrays that are handed to functions */
} AddressBuffers;

AddressBuffers address_buffers_open(Module *module);

/* Reads the address in a variable. `index` is NULL if that is no array. */
uint32_t address_buffers_read(AddressBuffers *buffers, Cursor at, uint32_t variable, const Uint *index);

/* Likewise from a pointer to a descriptor in the resource heap. */
uint32_t address_buffers_read_in_heap(AddressBuffers *buffers, Cursor at, uint32_t descriptor);

/* A pointer to an array of buffers cannot be a parameter, so such a variable is passed as a number. */
uint32_t address_buffers_number(AddressBuffers *buffers, uint32_t variable);
uint32_t address_buffers_read_by_number(AddressBuffers *buffers, Cursor at, uint32_t number, Uint index);

/* Turns the variable of a descriptor, or of an array of them, into buffers. */
void address_buffers_declare(AddressBuffers *buffers, Instruction *variable);

void address_buffers_finish(AddressBuffers *buffers);

#endif
