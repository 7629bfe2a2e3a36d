/* Lets a shader return from all its functions in mid-course, and go on from there when it is called again. */
#ifndef COPPICE_SPIRV_MAKE_RESUMABLE_H
#define COPPICE_SPIRV_MAKE_RESUMABLE_H

#include "spirv/ir/module.h"

/* But for `root`, the ids are those of things that another module defines. */
typedef struct Suspension {
    uint32_t root;       /* the function that the shader starts in */
    uint32_t flag;       /* a bool: set, the shader must return; set at its start, it must resume */
    uint32_t setters[2]; /* the functions that may set the flag, or 0 */

    /* 0 for a shader that is never resumed. */
    uint32_t frames;      /* an array of arrays of words */
    uint32_t frame_index; /* a function that says which of those is the shader's */
    uint32_t level;       /* a function that tells apart the runs of the shader that are under way */
    uint32_t level_count;
} Suspension;

/* Returns the length of the frame, whose word 0 it leaves alone, or 0 if the shader needs none. */
uint32_t make_resumable(Module *module, const Suspension *suspension);

#endif
