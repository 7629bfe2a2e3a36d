/* Keeps values of any plain type in an array of uints: a word for each scalar, and two for one of 64 bits. */
#ifndef COPPICE_SPIRV_WORDS_H
#define COPPICE_SPIRV_WORDS_H

#include "spirv/ir/build.h"

enum {
    /* An arbitrary bound, at four times the private memory that NVIDIA's driver allows a shader. */
    MAX_VALUE_WORDS = 16384,
    NOT_PLAIN = MAX_VALUE_WORDS + 1,
};

/* NOT_PLAIN for a type that is larger, has no known size, or holds a logical pointer or an opaque type. */
uint32_t words_in_type(const Module *module, uint32_t type);

/* A place in a Private array, which advances with each value. */
typedef struct WordCursor {
    uint32_t array;
    uint32_t row_function; /* if the array has two dimensions, it returns the first index */
    uint32_t word;
    uint32_t offset; /* 0, or the id of a number that is added to that */
    uint32_t row, pointer_type;
} WordCursor;

/* It serves the code that follows `at`. */
WordCursor word_cursor_open(Cursor at, uint32_t array, uint32_t row_function, uint32_t word);

/* The type must be plain. */
void build_store_words(Cursor at, WordCursor *words, uint32_t value);
uint32_t build_load_words(Cursor at, WordCursor *words, uint32_t type);

/* Of the widest scalar in a type. */
uint32_t scalar_bytes_in_type(const Module *module, uint32_t type);

#endif
