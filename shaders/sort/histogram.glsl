// Counting the digits of a partition. Both functions are for a whole workgroup.
#ifndef HISTOGRAM_GLSL
#define HISTOGRAM_GLSL

#include "sort/partition.glsl"

shared uint histogram[SORT_DIGITS];

void clear_histogram()
{
    [[dont_unroll]] for (uint digit = THREAD; digit < SORT_DIGITS; digit += GROUP_SIZE)
        histogram[digit] = 0u;
    barrier();
}

void publish_histogram(const uint remaining)
{
    barrier();
    [[dont_unroll]] for (uint digit = THREAD; digit < SORT_DIGITS; digit += GROUP_SIZE) {
        const uint count = histogram[digit];
        DIGIT_COUNT(partition_row(remaining, group_index()), digit) = count;
        if (count != 0u)
            atomicAdd(DIGIT_COUNT(band_row(remaining, group_index() / SORT_BAND), digit), count);
    }
}

#endif
