/* The reader: from words to a module. It checks lengths, ids and the frame of functions, and is no validator.
 */
#ifndef COPPICE_SPIRV_READ_H
#define COPPICE_SPIRV_READ_H

#include "spirv/ir/module.h"

/* NULL if the words are refused or memory runs out. The module keeps no pointer to them. */
Module *module_read(Context *context, SpirvWords code);
/* For code of our own that is only linked from. Of a function it makes the OpFunction and the OpFunctionEnd,
 * and leaves the rest in `code`, which must last. */
Module *module_read_library(Context *context, SpirvWords code);

/* Makes a module that passes have worked on as if it had been written and read again: it parses the finished
 * functions, and puts each declaration in its section. */
void module_settle(Module *module);

/* Steps through words without parsing or allocating, for a quick look at a module. */
typedef struct Scanner {
    Context *context;
    SpirvWords code;
    size_t offset; /* of the current instruction */
    uint32_t opcode;
    SpirvWords words; /* the current instruction's, after its first */
} Scanner;

Scanner scanner_open(Context *context, SpirvWords code);
void scanner_refuse_length(const Scanner *scanner);

/* False at the end of the words, or after a failure. */
static inline bool scanner_next(Scanner *scanner)
{
    scanner->offset += 1 + scanner->words.count;
    if (!context_ok(scanner->context) || scanner->offset >= scanner->code.count)
        return false;
    const uint32_t *words = scanner->code.words + scanner->offset;
    const uint32_t count = words[0] >> SpvWordCountShift;
    if (count == 0 || count > scanner->code.count - scanner->offset) {
        scanner_refuse_length(scanner);
        return false;
    }
    scanner->opcode = words[0] & SpvOpCodeMask;
    scanner->words = (SpirvWords){words + 1, count - 1};
    return true;
}

#endif
