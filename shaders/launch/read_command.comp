// Completes the Launch of an indirect trace from its command.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 1
#include "lib/kernel.glsl"
#include "shared/launch_groups.h"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer WordsAt { uint words[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer LaunchAt { Launch launch; };

layout(push_constant) uniform Arguments {
    WordsAt command;
    LaunchAt destination;
    uint table_words; // before the size: those of a VkTraceRaysIndirectCommand2KHR, or none
};

uvec2 read_pair(const uint index)
{
    return uvec2(command.words[2u * index], command.words[2u * index + 1u]);
}

// Finds the last record by a binary search, as there is no 64-bit division.
Sbt make_sbt(const uvec2 address, const uvec2 size, const uint stride)
{
    uint count = 0u;
    [[dont_unroll]] for (uint bit = 1u << 31; bit != 0u; bit >>= 1) {
        const uvec2 end = coppice_element(uvec2(GroupHandleSize, 0u), count + bit - 1u, stride);
        count += (end.y == size.y ? end.x <= size.x : end.y < size.y) ? bit : 0u;
    }
    return Sbt(address, stride, address != uvec2(0u) ? count : 0u);
}

void main()
{
    if (THREAD != 0u)
        return;
    // The ray generation shader's table has no stride.
    [[dont_unroll]] for (uint table = 0u; table < (table_words != 0u ? TABLE_COUNT : 0u); table++) {
        const uint first = max(3u * table, 1u) - 1u;
        const Sbt sbt =
            make_sbt(read_pair(first), read_pair(first + 1u), table != RAYGEN_TABLE ? read_pair(first + 2u).x : 0u);
        // glslang 12 gives a store of the whole struct an alignment of 0, which is invalid.
        destination.launch.tables[table].address = sbt.address;
        destination.launch.tables[table].stride = sbt.stride;
        destination.launch.tables[table].count = sbt.count;
    }

    Launch launch;
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        launch.size[axis] = command.words[table_words + axis];
    launch = with_groups(launch);
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
        destination.launch.size[axis] = launch.size[axis];
        destination.launch.folds[axis] = launch.folds[axis];
        destination.launch.groups[axis] = launch.groups[axis];
    }
}
