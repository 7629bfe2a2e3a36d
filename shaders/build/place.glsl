// Where a finished tree goes, which is known once its nodes are counted.
#ifndef PLACE_GLSL
#define PLACE_GLSL

#include "build/scratch.glsl"
#include "lib/header.glsl"

CoppiceHeader header_from(Totals totals)
{
    return make_header(build.geometry_type, build.flags, totals.node_count, totals.leaf_count, build.geometry_count,
                       build.primitive_count);
}

// By one thread. If no instance was opened, the steps that follow need build only the plain tree.
void empty_unopened_tree()
{
    if (build.role == ROLE_OPENED && TOTALS.leaf_count == Totals(build.twin_totals).leaf_count)
        TOTALS.leaf_count = 0u;
}

// Returns the build's header. The plain tree of a rebraided top level moves to just after the opened one's
// leaves and stamps, unless no instance was opened: then it takes its place, and the opened tree is dropped.
CoppiceHeader place_tree(out bool dropped)
{
    CoppiceHeader header = header_from(TOTALS);
    dropped = false;
    if (build.role < ROLE_OPENED)
        return header;

    const CoppiceHeader twin = header_from(Totals(build.twin_totals));
    const bool opened_any = (build.role == ROLE_OPENED ? header.leaf_count : twin.leaf_count) != 0u;
    const uint leaves_end = build.role == ROLE_OPENED ? header.table_block : twin.table_block;
    const uint stamps_end = leaves_end + ceil_div(build.primitive_count, COPPICE_STAMPS_PER_BLOCK);
    const uint plain_block = opened_any ? ceil_div(stamps_end, ALIGNED_BLOCKS) * ALIGNED_BLOCKS : 0u;
    if (build.role == ROLE_PLAIN) {
        build.destination = coppice_block(build.destination, plain_block);
        header.reserved[0] = opened_any ? leaves_end - plain_block : 0u;
    } else {
        dropped = !opened_any;
        header.plain_block = plain_block;
        header.reserved[0] = leaves_end;
        header.table_block = plain_block + twin.table_block;
        header.block_count = plain_block + twin.block_count;
    }
    return header;
}

#endif
