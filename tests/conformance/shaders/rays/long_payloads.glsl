#version 460
// Data that is too long for registers, and so is copied by loops.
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

// Every word differs from the others, and from those of another `first`.
Long numbered(uint first)
{
    Long value;
    value.first = first;
    for (uint i = 0; i < 130; i++) {
        value.rows[i / 10].head = first + 500 + i / 10;
        value.rows[i / 10].cells[i % 10] = first + uvec2(1 + i, 200 + i);
    }
    value.last = first + 999;
    return value;
}

uint wrong_words(Long value, uint first)
{
    uint wrong = uint(value.first != first) + uint(value.last != first + 999);
    for (uint i = 0; i < 130; i++)
        wrong += uint(value.rows[i / 10].head != first + 500 + i / 10) +
                 uint(value.rows[i / 10].cells[i % 10] != first + uvec2(1 + i, 200 + i));
    return wrong;
}

layout(location = 0) callableDataEXT Long outgoing;

#ifdef LONG_RGEN
void main()
{
    Long kept = numbered(argument() + 5000);
    outgoing = numbered(argument());
    executeCallableEXT(1, 0);
    put(wrong_words(outgoing, argument() + 2000));
    put(wrong_words(kept, argument() + 5000));
}
#endif

#ifdef LONG_RCALL
layout(location = 1) callableDataInEXT Long incoming;

// It calls itself once, and adds 2000 to what it was given.
void main()
{
    const uint first = incoming.first;
    put(wrong_words(incoming, first));
    if (first == argument()) {
        outgoing = numbered(first + 1000);
        executeCallableEXT(1, 0);
        put(wrong_words(outgoing, first + 3000));
        put(wrong_words(incoming, first));
    }
    incoming = numbered(first + 2000);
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
    Long kept = numbered(argument());
    global = numbered(argument() + 1000);
    uint runs = 0;
    for (count = 0; count < 20;)
        count_to_16(runs);
    put(uvec3(count, runs, wrong_words(kept, argument()) + wrong_words(global, argument() + 1000)));
}
#endif

#ifdef COUNT_RCALL
layout(location = 1) callableDataInEXT uint count;
void main() { count++; }
#endif
