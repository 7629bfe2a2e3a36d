/* The reader: from words to a module. It checks lengths, ids and the frame of functions, and is no validator.
 */
#ifndef COPPICE_SPIRV_READ_H
#define COPPICE_SPIRV_READ_H

#include "spirv/ir/module.h"

/* NULL if the words are refused or memory runs out. The module keeps no pointer to them. */
Module *module_read(Context *context, SpirvWords code);

/* Steps through words without parsing or allocating, for a quick look at a module. */
typedef struct Scanner {
    Context *context;
    SpirvWords code;
    size_t offset; /* of the current instruction */
    uint32_t opcode;
    SpirvWords words; /* the current instruction's, after its first */
} Scanner;

Scanner scanner_open(Context *context, SpirvWords code);
/* False at the end of the words, or after a failure. */
bool scanner_next(Scanner *scanner);

#endif
