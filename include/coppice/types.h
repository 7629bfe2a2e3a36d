/* The few types in which a struct is declared once for C and for GLSL (std430). */
#ifndef COPPICE_TYPES_H
#define COPPICE_TYPES_H

#if !defined(__STDC_VERSION__) && !defined(__cplusplus) /* GLSL */

#define CoppiceU32 uint
#define CoppiceU64 uvec2
#define CoppiceVec3 vec3
#define CoppiceVec4 vec4
#define CoppiceUvec2 uvec2
#define COPPICE_STRUCT(name) struct name
#define COPPICE_SIZE(name, bytes) const uint name##Size = bytes

#else

#include <assert.h>
#include <stdint.h>

typedef uint32_t CoppiceU32;
typedef uint64_t CoppiceU64;
typedef float CoppiceVec3[3];
typedef float CoppiceVec4[4];
typedef uint32_t CoppiceUvec2[2];
#define COPPICE_STRUCT(name)                                                                                 \
    typedef struct name name;                                                                                \
    struct name
#define COPPICE_SIZE(name, bytes) static_assert(sizeof(name) == (bytes), #name " has changed size")

#endif

#endif
