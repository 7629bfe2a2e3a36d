/* The scratch of a search for pairs of boxes, for C and GLSL: the census, and then a word for each box. */
#ifndef COPPICE_BROADPHASE_SCRATCH_H
#define COPPICE_BROADPHASE_SCRATCH_H

/* A box's size class is the exponent of its longest side. */
#define SIZE_CLASSES 256u
#define MAX_OVERSIZED 256u

/* Room for the block Census of census.glsl. */
#define CENSUS_SIZE (16u + 4u * SIZE_CLASSES + 32u * MAX_OVERSIZED)

#endif
