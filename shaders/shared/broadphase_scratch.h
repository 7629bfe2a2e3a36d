/* The scratch of a search for pairs of AABBs, for C and GLSL: a histogram of sizes, and then a word for each
 * AABB. */
#ifndef COPPICE_BROADPHASE_SCRATCH_H
#define COPPICE_BROADPHASE_SCRATCH_H

/* An AABB's size class is the exponent of its longest side. */
#define SIZE_CLASSES 256u
/* Every AABB is tested against each oversized one. Untuned. */
#define MAX_OVERSIZED 256u

/* Room for the block SizeHistogram of broadphase/scratch.glsl. */
#define SIZE_HISTOGRAM_BYTES (16u + 4u * SIZE_CLASSES + 32u * MAX_OVERSIZED)

#endif
