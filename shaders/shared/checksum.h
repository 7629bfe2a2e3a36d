/* The checksum of a serialized structure, for C and GLSL. docs/format.md says where it is kept. */
#ifndef COPPICE_CHECKSUM_H
#define COPPICE_CHECKSUM_H

#include "coppice/types.h"

#ifdef GL_core_profile
#define CHECKSUM_FUNCTION
#else
#define CHECKSUM_FUNCTION static inline
#endif

/* The top byte of the build flags says that there is a checksum. No Vulkan flags have bit 31. */
#define CHECKSUM_MARK 0xc5000000u
#define CHECKSUM_MARK_BITS 0xff000000u

/* The checksum takes the place of the root's parent, the last word of this quad, and counts that as
 * NO_PARENT. */
#define CHECKSUM_QUAD 5u
#define NO_PARENT 0xffffffffu

/* Either indicator will do, so that damage to one is found by the other. Only an empty root may name a
 * parent. */
CHECKSUM_FUNCTION bool has_checksum(CoppiceU32 build_flags, CoppiceU32 leaf_count, CoppiceU32 root_parent)
{
    return (build_flags & CHECKSUM_MARK_BITS) == CHECKSUM_MARK ||
           (root_parent != NO_PARENT && leaf_count != 0u);
}

/* One to one. The factor is 2^32 over the golden ratio, as in Knuth's multiplicative hashing. */
CHECKSUM_FUNCTION CoppiceU32 checksum_mix(CoppiceU32 bits)
{
    const CoppiceU32 product = bits * 0x9e3779b9u;
    return product ^ (product >> 15);
}

/* The checksum is the sum of this over the structure's quads, which any change to one word alters. */
CHECKSUM_FUNCTION CoppiceU32 checksum_term(CoppiceU32 quad, CoppiceU32 x, CoppiceU32 y, CoppiceU32 z,
                                           CoppiceU32 w)
{
    CoppiceU32 hash = checksum_mix(quad + 1u);
    hash = checksum_mix(hash ^ x);
    hash = checksum_mix(hash ^ y);
    hash = checksum_mix(hash ^ z);
    return checksum_mix(checksum_mix(hash ^ w));
}

#endif
