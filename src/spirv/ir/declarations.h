/* A hash table of a module's declarations, by which equal ones are merged. */
#ifndef COPPICE_SPIRV_DECLARATIONS_H
#define COPPICE_SPIRV_DECLARATIONS_H

#include "spirv/ir/module.h"

/* Where the id for these words is kept, which is 0 if they are new. NULL after a failure. */
uint32_t *declarations_find(Module *module, const WordList *key);

/* Whether equal declarations of a variable of this storage class name the same memory. */
static inline bool is_shared_by_declaration(uint32_t storage)
{
    return storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
           storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassInput;
}

#endif
