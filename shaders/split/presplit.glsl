// Presplitting (Karras and Aila 2013). A leaf whose AABB is mostly empty is listed several times, each with the
// AABB of one piece. Pieces are cut on the planes that the Morton keys will cut on.
#ifndef PRESPLIT_GLSL
#define PRESPLIT_GLSL

#include "build/leaf.glsl"
#include "split/priority_histogram.glsl"

// Both are untuned.
const uint MAX_CUTS = 1023u;
const uint PRIORITY_BITS = 3u; // eight bins for each halving of the priority

// A leaf's packed source, which piece of how many, and where among the leaves the piece goes.
layout(buffer_reference, buffer_reference_align = 16) buffer PieceAt { uvec4 piece; };
#define PIECE(i) PieceAt(coppice_element(build.collapse_plans, i, 16u)).piece

#endif
