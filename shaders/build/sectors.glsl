// A GPU's cache takes writes in sectors of 32 bytes, and a lane stores 16 at most. So two lanes fill a sector together,
// which takes a quarter off the time that an H200 needs to refit leaves.
#ifndef SECTORS_GLSL
#define SECTORS_GLSL

#include "build/record.glsl"

layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer HalfSectorAt { uvec4 quad; };

// By a whole subgroup. Each lane gives both halves of a sector of the array, unless its index is NONE.
void store_sector(const uvec2 array, const uint index, const uvec4 first, const uvec4 second)
{
    const bool odd = (LANE & 1u) != 0u;
    const uvec2 halves = coppice_add(array, uvec2(odd ? 16u : 0u, 0u));
    const uvec4 swapped = subgroupShuffleXor(odd ? first : second, 1u);
    const uint other_index = subgroupShuffleXor(index, 1u);
    const uvec2 indices = odd ? uvec2(other_index, index) : uvec2(index, other_index);
    if (indices.x != NONE)
        HalfSectorAt(coppice_element(halves, indices.x, 32u)).quad = odd ? swapped : first;
    if (indices.y != NONE)
        HalfSectorAt(coppice_element(halves, indices.y, 32u)).quad = odd ? second : swapped;
}

// The condition of a loop that stores sectors, given whether this lane has work. Where memory is serial, lanes store
// their own.
bool keeps_looping(const bool has_work)
{
    return SERIAL_MEMORY ? has_work : subgroupAny(has_work);
}

#endif
