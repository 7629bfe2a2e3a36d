/* The operations on 64-bit unsigned values, and their encoding for the register kernel. C and GLSL both
 * include this file. */
#ifndef COPPICE_METAKERNEL_OPERATIONS_H
#define COPPICE_METAKERNEL_OPERATIONS_H

#define GRL_ADD 0u
#define GRL_SUBTRACT 1u
#define GRL_MULTIPLY 2u
#define GRL_DIVIDE 3u
#define GRL_REMAINDER 4u
#define GRL_CEIL_DIV 5u
#define GRL_SHIFT_LEFT 6u
#define GRL_SHIFT_RIGHT 7u
#define GRL_AND 8u
#define GRL_OR 9u
#define GRL_XOR 10u
#define GRL_EQUAL 11u
#define GRL_NOT_EQUAL 12u
#define GRL_LESS 13u
#define GRL_LESS_EQUAL 14u
#define GRL_GREATER 15u
#define GRL_GREATER_EQUAL 16u
#define GRL_MIN 17u
#define GRL_MAX 18u
/* The left operand of these is an address. */
#define GRL_LOAD_DWORD 19u
#define GRL_LOAD_QWORD 20u
#define GRL_STORE_DWORD 21u
#define GRL_STORE_QWORD 22u

#ifdef VULKAN
#define GRL_DWORD_TYPE uint
#define GRL_QWORD_TYPE uvec2
#else
#include <stdint.h>
#define GRL_DWORD_TYPE uint32_t
#define GRL_QWORD_TYPE uint64_t
#endif

/* No instruction changes anything but its own result, so a recording can be submitted again. */
struct GrlInstruction {
    GRL_QWORD_TYPE result;
    GRL_QWORD_TYPE operands[2];
    GRL_DWORD_TYPE operation;
    /* Bit i: operands[i] is the address of an earlier result, not a value. */
    GRL_DWORD_TYPE references;
};

#ifndef VULKAN
_Static_assert(sizeof(struct GrlInstruction) == 32, "std430 gives it this size");

/* As the register kernel computes it: a division by zero, or a shift by 64 or more, gives 0. */
uint64_t grl_apply(uint32_t operation, uint64_t left, uint64_t right);
#endif

#endif
