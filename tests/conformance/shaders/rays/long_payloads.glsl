#version 460
// Data that is too long for registers, and so is copied by loops. Macros spare the copies that functions would
// make, as NVIDIA's driver allows only some 15 KiB of private memory.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Row {
    uint head;
    uvec2 cells[10];
};

struct Long {
    uint first;
    Row rows[13];
    uint last;
};

// Every word differs from the others, and from those of another `n`.
#define NUMBER(value, n)                                            \
    value.first = n;                                                \
    for (uint i = 0; i < 130; i++) {                                \
        value.rows[i / 10].head = n + 500 + i / 10;                 \
        value.rows[i / 10].cells[i % 10] = n + uvec2(1 + i, 200 + i); \
    }                                                               \
    value.last = n + 999

#define PUT_WRONG_WORDS(value, n)                                                         \
    {                                                                                     \
        uint wrong = uint(value.first != n) + uint(value.last != n + 999);                \
        for (uint i = 0; i < 130; i++)                                                    \
            wrong += uint(value.rows[i / 10].head != n + 500 + i / 10) +                  \
                     uint(value.rows[i / 10].cells[i % 10] != n + uvec2(1 + i, 200 + i)); \
        put(wrong);                                                                       \
    }

#ifdef LONG_RGEN
layout(location = 0) rayPayloadEXT Long outgoing;

void main()
{
    const uint n = argument();
    Long kept;
    NUMBER(kept, n + 5000);
    NUMBER(outgoing, n);
    TRACE(0)
    PUT_WRONG_WORDS(outgoing, n + 2000)
    PUT_WRONG_WORDS(kept, n + 5000)
}
#endif

#ifdef LONG_RMISS
layout(location = 0) rayPayloadEXT Long outgoing;
layout(location = 1) rayPayloadInEXT Long incoming;

// It runs once more for its own ray, and adds 2000 to what it was given.
void main()
{
    const uint n = incoming.first;
    PUT_WRONG_WORDS(incoming, n)
    if (n == argument()) {
        NUMBER(outgoing, n + 1000);
        TRACE(0)
        PUT_WRONG_WORDS(outgoing, n + 3000)
        PUT_WRONG_WORDS(incoming, n)
    }
    NUMBER(incoming, n + 2000);
}
#endif

#ifdef SITES_RGEN
layout(location = 1) callableDataEXT uint count;
Long global;

#define FOUR(calls) calls; calls; calls; calls

// Too much is live at too many sites for each to save it.
void count_to_16(inout uint runs)
{
    FOUR(FOUR(executeCallableEXT(1, 1)));
    runs++;
}

void main()
{
    const uint n = argument();
    Long kept;
    NUMBER(kept, n);
    NUMBER(global, n + 1000);
    uint runs = 0;
    for (count = 0; count < 20;)
        count_to_16(runs);
    put(count);
    put(runs);
    PUT_WRONG_WORDS(kept, n)
    PUT_WRONG_WORDS(global, n + 1000)
}
#endif

#ifdef COUNT_RCALL
layout(location = 1) callableDataInEXT uint count;
void main() { count++; }
#endif
