// What both searches declare before their arguments.
#ifndef SEARCH_GLSL
#define SEARCH_GLSL

#include "broadphase/body.glsl"

layout(buffer_reference, buffer_reference_align = 8) buffer CountAt { uint low, high; };

// A child's quantised AABB may fall short of its true one by 2^-14 of a step. This allows for more.
const float QUANTISATION_SLACK = exp2(-10.0);

#endif
