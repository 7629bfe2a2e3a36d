// Runs a metakernel's register arithmetic, in one invocation. A 64-bit value is a uvec2, low half first.
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_GOOGLE_include_directive : require

#include "../../src/metakernel/operations.h"

layout(local_size_x = 1) in;

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Program { GrlInstruction instructions[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Memory { uint words[]; };

layout(push_constant) uniform Arguments {
    Program program;
    uint count;
};

const uvec2 ZERO = uvec2(0);

uvec2 from_bool(bool condition)
{
    return uvec2(condition ? 1 : 0, 0);
}

bool less(uvec2 a, uvec2 b)
{
    return a.y != b.y ? a.y < b.y : a.x < b.x;
}

uvec2 add(uvec2 a, uvec2 b)
{
    uvec2 sum = a + b;
    return sum + from_bool(sum.x < a.x).yx;
}

uvec2 subtract(uvec2 a, uvec2 b)
{
    return a - b - from_bool(a.x < b.x).yx;
}

uvec2 multiply(uvec2 a, uvec2 b)
{
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}

uvec2 shift_left(uvec2 a, uint bits)
{
    return bits < 32 ? uvec2(a.x << bits, (a.y << bits) | ((a.x >> 1) >> (31 - bits))) : uvec2(0, a.x << (bits - 32));
}

uvec2 shift_right(uvec2 a, uint bits)
{
    return bits < 32 ? uvec2((a.x >> bits) | ((a.y << 1) << (31 - bits)), a.y >> bits) : uvec2(a.y >> (bits - 32), 0);
}

uvec2 divide(uint operation, uvec2 a, uvec2 b)
{
    if (b == ZERO)
        return ZERO;
    uvec2 quotient = ZERO, remainder = ZERO;
    if ((a.y | b.y) == 0) {
        quotient.x = a.x / b.x;
        remainder.x = a.x % b.x;
    } else {
        for (int bit = 63; bit >= 0; bit--) {
            remainder = shift_left(remainder, 1) | (shift_right(a, bit) & uvec2(1, 0));
            bool fits = !less(remainder, b);
            remainder = fits ? subtract(remainder, b) : remainder;
            quotient = shift_left(quotient, 1) | from_bool(fits);
        }
    }
    if (operation == GRL_REMAINDER)
        return remainder;
    return add(quotient, from_bool(operation == GRL_CEIL_DIV && remainder != ZERO));
}

uvec2 load_qword(uvec2 address)
{
    return uvec2(Memory(address).words[0], Memory(address).words[1]);
}

uvec2 execute(uint operation, uvec2 a, uvec2 b)
{
    switch (operation) {
    case GRL_ADD: return add(a, b);
    case GRL_SUBTRACT: return subtract(a, b);
    case GRL_MULTIPLY: return multiply(a, b);
    case GRL_DIVIDE:
    case GRL_REMAINDER:
    case GRL_CEIL_DIV: return divide(operation, a, b);
    case GRL_SHIFT_LEFT: return less(b, uvec2(64, 0)) ? shift_left(a, b.x) : ZERO;
    case GRL_SHIFT_RIGHT: return less(b, uvec2(64, 0)) ? shift_right(a, b.x) : ZERO;
    case GRL_AND: return a & b;
    case GRL_OR: return a | b;
    case GRL_XOR: return a ^ b;
    case GRL_EQUAL: return from_bool(a == b);
    case GRL_NOT_EQUAL: return from_bool(a != b);
    case GRL_LESS: return from_bool(less(a, b));
    case GRL_LESS_EQUAL: return from_bool(!less(b, a));
    case GRL_GREATER: return from_bool(less(b, a));
    case GRL_GREATER_EQUAL: return from_bool(!less(a, b));
    case GRL_MIN: return less(a, b) ? a : b;
    case GRL_MAX: return less(a, b) ? b : a;
    }
    return ZERO;
}

void main()
{
    // There is at least one instruction. With the test at the top, lavapipe 26 would make one iteration more with no
    // lane active, and follow whatever lies past the program as addresses.
    uint i = 0;
    do {
        GrlInstruction instruction = program.instructions[i];
        uint operation = instruction.operation;

        // Every access has a valid address even where it is not wanted, because lavapipe 26 follows
        // addresses in branches that are not taken. The instruction's own result serves.
        uvec2 own = add(uvec2(program), uvec2(i * 32, 0));
        bvec2 refers = notEqual(instruction.references & uvec2(1, 2), ZERO);
        uvec2 a = load_qword(refers.x ? instruction.operands[0] : own);
        uvec2 b = load_qword(refers.y ? instruction.operands[1] : own);
        a = refers.x ? a : instruction.operands[0];
        b = refers.y ? b : instruction.operands[1];
        Memory low = Memory(operation >= GRL_LOAD_DWORD ? a : own);
        Memory high = Memory((operation == GRL_LOAD_QWORD || operation == GRL_STORE_QWORD) ? a : own);

        uvec2 result = execute(operation, a, b);
        if (operation >= GRL_STORE_DWORD) {
            low.words[0] = b.x;
            high.words[1] = b.y;
        } else if (operation >= GRL_LOAD_DWORD) {
            result = uvec2(low.words[0], operation == GRL_LOAD_QWORD ? high.words[1] : 0);
        }
        Memory(own).words[0] = result.x;
        Memory(own).words[1] = result.y;
    } while (++i < count);
}
