// Copies the command of an indirect trace, which is some words of tables and then the launch size, and works out its
// group counts.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 1
#include "lib/kernel.glsl"
#include "shared/ray_pipeline.h"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer SourceCommand { uint words[]; };
layout(buffer_reference, buffer_reference_align = 4) writeonly buffer CopiedCommand { uint words[]; };
layout(buffer_reference, buffer_reference_align = 4) writeonly buffer GroupCounts { uint x, y, z; };

layout(push_constant) uniform Arguments {
    SourceCommand source;
    CopiedCommand destination;
    uint table_words;
    GroupCounts groups;
};

bool is_too_large(const uint width, const uint height, const uint depth)
{
    uvec2 area, volume;
    umulExtended(width, height, area.y, area.x);
    umulExtended(area.x, depth, volume.y, volume.x);
    return area.y != 0u || volume.y != 0u || volume.x > MAX_LAUNCH_SIZE;
}

void main()
{
    [[dont_unroll]] for (uint i = THREAD; i < table_words + 3u; i += GROUP_SIZE)
        destination.words[i] = source.words[i];

    const uint width = source.words[table_words];
    const uint height = source.words[table_words + 1u];
    const uint depth = source.words[table_words + 2u];
    const uint tiles = is_too_large(width, height, depth) ? 0u : LAUNCH_TILES(width, height, depth);
    if (THREAD == 0u) {
        groups.x = LAUNCH_GROUPS_X(tiles);
        groups.y = LAUNCH_GROUPS_Y(tiles);
        groups.z = 1u;
    }
}
