// A stamp tells a BLAS's tree from every other that has lain at its address. See src/accel/stamp.c.
#ifndef STAMP_GLSL
#define STAMP_GLSL

#include "lib/address.glsl"

layout(buffer_reference, buffer_reference_align = 8) buffer StampCounterAt { uvec2 next; };

// By one thread. A recording may be submitted again, so each run leaves another stamp for the next. All are odd.
uvec2 take_stamp(const uvec2 counter)
{
    const uvec2 stamp = StampCounterAt(counter).next;
    StampCounterAt(counter).next = uvec2(stamp.x + 2u, stamp.y);
    return stamp;
}

#endif
