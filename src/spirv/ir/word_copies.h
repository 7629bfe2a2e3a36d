/* Copies variables to and from an array of words, by code that does not grow with the length of an array. */
#ifndef COPPICE_SPIRV_WORD_COPIES_H
#define COPPICE_SPIRV_WORD_COPIES_H

#include "spirv/ir/words.h"

/* A loop's index keeps both sides of a copy out of registers. So only a variable that no GPU's registers
 * could hold is copied by loops. */
enum {
    MAX_UNROLLED_VARIABLE_WORDS = 256
};

typedef enum CopyDirection {
    TO_WORDS,
    FROM_WORDS,
} CopyDirection;

/* Adds a function after all others, which copies a variable. It takes a local one as its parameter. */
uint32_t build_copy_function(Module *module, WordCursor *words, uint32_t variable, CopyDirection direction);

/* Adds such a function and calls it. */
void build_copy_by_call(Cursor at, WordCursor *words, uint32_t variable, CopyDirection direction);

/* Copies it here, or a part of one that is short enough to unroll. This may add a function, so none may be
 * open after all others. */
void build_copy(Cursor at, WordCursor *words, uint32_t variable, CopyDirection direction);

#endif
