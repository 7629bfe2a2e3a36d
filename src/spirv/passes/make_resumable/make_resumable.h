/* Lets a shader return from all its functions in mid-course, and go on from there when it is called again. */
#ifndef COPPICE_SPIRV_MAKE_RESUMABLE_H
#define COPPICE_SPIRV_MAKE_RESUMABLE_H

#include "spirv/ir/module.h"

/* But for `root` and `filled`, the ids are those of things that another module defines. */
typedef struct Suspension {
    uint32_t root;       /* the function that the shader starts in */
    uint32_t flag;       /* a bool: set, the shader must return; set at its start, it must resume */
    uint32_t setters[3]; /* the functions that set the flag, or 0; without frames, not always */

    /* 0 for a shader that is never resumed. */
    uint32_t frames;           /* an array of arrays of words */
    uint32_t frame_index;      /* a function that says which of those is the shader's */
    uint32_t current_function; /* a uint: the number of the function that is to resume it */

    IdMap filled; /* by function: a Private variable that it overwrites, though perhaps part by part */
} Suspension;

typedef struct Frame {
    uint32_t words; /* 0 if the shader needs none. Word 0 is left alone */
    /* The ray queries that are live where it resumes. They are too large to copy, so they need slots that
     * last. */
    IdMap live_queries;
    /* Functions that resume it instead of the root. Each is followed by an undefined id for its number, which
     * only the root and the earlier ones use. */
    WordList continuations;
} Frame;

Frame make_resumable(Module *module, const Suspension *suspension);

#endif
