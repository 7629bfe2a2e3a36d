/* Copies the part of the traversal library that a module calls into that module, under new ids. */
#ifndef COPPICE_SPIRV_LIBRARY_H
#define COPPICE_SPIRV_LIBRARY_H

#include "spirv/writer.h"

typedef struct Library {
    Module module;
    Writer *writer;
    uint32_t *new_ids; /* by the library's id; 0 for what is left behind */
    WordList scratch;
} Library;

typedef struct LinkOptions {
    uint32_t query_count; /* the id of a constant */
    bool fast_math_modes; /* the module has FPFastMathDefault, which forbids NoContraction */
    WordList *variables;  /* receives the library's global variables */
} LinkOptions;

bool library_open(Library *library, Writer *writer, SpirvWords code);
/* The id by which to call a function, which library_link will then copy with all that it needs. */
uint32_t library_function(Library *library, const char *name);
void library_link(Library *library, LinkOptions options);
void library_free(Library *library, const Job *job);

#endif
