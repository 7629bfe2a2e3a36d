// A stamp identifies one build of a BLAS, among all that have been at its address. See src/accel/stamp.c.
#ifndef STAMP_GLSL
#define STAMP_GLSL

#include "lib/address.glsl"

layout(buffer_reference, buffer_reference_align = 4) buffer StampCounterAt { uint next; };

// By one thread. A recording may be submitted again, so each run leaves another stamp for the next. All are odd.
uint take_stamp(const uvec2 counter)
{
    const uint stamp = StampCounterAt(counter).next;
    StampCounterAt(counter).next = stamp + 2u;
    return stamp;
}

#endif
