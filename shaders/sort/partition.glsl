// A least-significant-digit radix sort. In each pass the digits of each partition are counted, and then each workgroup
// sums the counts before its own partition and scatters. No workgroup waits for another.
#ifndef PARTITION_GLSL
#define PARTITION_GLSL

#include "build/scratch.glsl"

layout(buffer_reference, buffer_reference_align = 4) buffer DigitCountAt { uint count; };

// Each pass has a row of counts for each partition, and then for each band of partitions.
#define DIGIT_COUNT(row, digit) \
    DigitCountAt(coppice_element(AFTER_KEYS(LINKS_OFFSET), (row) * SORT_DIGITS + (digit), 4u)).count

uint band_count()
{
    return ceil_div(build.partition_count, SORT_BAND);
}

uint partition_row(const uint remaining, const uint index)
{
    return (remaining - 1u) * (build.partition_count + band_count()) + index;
}

uint band_row(const uint remaining, const uint band)
{
    return partition_row(remaining, build.partition_count + band);
}

// Passes are numbered by how many remain, this one included, so that the last always ends in `keys`.
#define PASS_KEY(remaining, i) \
    KeyAt(coppice_element(AFTER_KEYS((remaining) % 2u * ALTERNATE_KEYS_OFFSET), i, 8u)).key

uint digit_of(const uvec2 key, const uint remaining)
{
    return ((remaining > 4u ? key.x : key.y) >> ((32u - 8u * remaining) & 31u)) & 0xffu;
}

Span own_partition()
{
    return part_of(Span(0u, TOTALS.leaf_count), group_index(), build.partition_count);
}

#endif
