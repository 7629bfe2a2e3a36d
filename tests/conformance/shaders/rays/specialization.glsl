#version 460
// Shaders that use the same constant ids for different things.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef CONSTANTS_RGEN
layout(constant_id = 0) const uint CALLABLES = 0;
layout(constant_id = 1) const uint WORDS = 1;
layout(location = 0) callableDataEXT uint data[WORDS];

void main()
{
    for (uint i = 1; i <= CALLABLES; i++) {
        data[WORDS - 1] = i;
        executeCallableEXT(i, 0);
        put(data[WORDS - 1]);
    }
}
#endif

#ifdef CONSTANTS_RCALL
layout(constant_id = 0) const int LENGTH = 2;
layout(constant_id = 1) const bool NEGATE = false;
layout(constant_id = 7) const float SCALE = 1.5;
const ivec2 BOTH = ivec2(LENGTH, 2 * LENGTH + 1);
layout(location = 0) callableDataInEXT uint data[3];

void main()
{
    uint squares[BOTH.y];
    for (int i = 0; i < squares.length(); i++)
        squares[i] = i * i;
    put(squares[squares.length() - 1 - argument()]);
    put(NEGATE ? -SCALE : SCALE);
    data[2] += 10 * BOTH.x;
}
#endif
