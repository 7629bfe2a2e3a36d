// Where a finished BVH goes, which is known once its nodes are counted.
#ifndef DESTINATION_GLSL
#define DESTINATION_GLSL

#include "build/scratch.glsl"
#include "lib/header.glsl"

CoppiceHeader header_from(Totals totals)
{
    return make_header(build.geometry_type, build.flags, totals.output_counts[0], totals.leaf_count,
                       build.geometry_count, build.primitive_count);
}

// Those of a rebraided TLAS's other build, or else our own.
Totals other_totals()
{
    const int step = build.role == ROLE_REBRAIDED ? 1 : (build.role == ROLE_PLAIN ? -1 : 0);
    return Totals(coppice_signed_element(build.totals, step, int(TOTALS_SIZE)));
}

// By one thread. If no instance was opened, the steps that follow need build only the plain TLAS.
void drop_unopened_tlas()
{
    if (build.role == ROLE_REBRAIDED && TOTALS.leaf_count == other_totals().leaf_count)
        TOTALS.leaf_count = 0u;
}

// Returns the build's header. The plain TLAS goes just after the rebraided one's leaves and stamps. If no instance
// was opened it takes the place of the rebraided one, which is dropped.
CoppiceHeader locate_output(out bool dropped)
{
    CoppiceHeader header = header_from(TOTALS);
    dropped = false;
    if (build.role < ROLE_REBRAIDED)
        return header;

    const CoppiceHeader other = header_from(other_totals());
    const bool opened_any = (build.role == ROLE_REBRAIDED ? header.leaf_count : other.leaf_count) != 0u;
    const uint leaves_end = build.role == ROLE_REBRAIDED ? header.table_block : other.table_block;
    const uint stamps_end = leaves_end + ceil_div(build.primitive_count, COPPICE_STAMPS_PER_BLOCK);
    const uint plain_block = opened_any ? ceil_div(stamps_end, ALIGNED_BLOCKS) * ALIGNED_BLOCKS : 0u;
    if (build.role == ROLE_PLAIN) {
        build.destination = coppice_block(build.destination, plain_block);
        header.reserved[0] = opened_any ? leaves_end - plain_block : 0u;
    } else {
        dropped = !opened_any;
        header.plain_block = plain_block;
        header.reserved[0] = leaves_end;
        header.table_block = plain_block + other.table_block;
        header.block_count = plain_block + other.block_count;
    }
    return header;
}

#endif
