// Completes the records of an indirect build with its ranges, clamped to the counts that it was sized for.
#version 460
#extension GL_GOOGLE_include_directive : require

#define PREFERRED_GROUP_SIZE 1
#include "build/input.glsl"

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    uint total = 0u;
    for (uint first = 0u; first < build.geometry_count; first += SUBGROUP_SIZE) {
        const uint i = min(first + LANE, build.geometry_count - 1u);
        const uvec2 range = coppice_element(build.indirect_ranges, i, build.indirect_stride);
        const uvec3 offsets = load_words(coppice_add(range, uvec2(4u, 0u)));
        const uint count = i == first + LANE ? min(InputWords(range).words[0], GEOMETRY(i).max_primitive_count) : 0u;
        const uint first_primitive = total + subgroupExclusiveAdd(count);
        total += subgroupAdd(count);
        if (i == first + LANE) {
            GEOMETRY(i).primitive_count = count;
            GEOMETRY(i).primitive_offset = offsets.x;
            GEOMETRY(i).first_vertex = offsets.y;
            GEOMETRY(i).transform_offset = offsets.z;
            GEOMETRY(i).first_primitive = first_primitive;
        }
    }
    if (LANE == 0u)
        BuildAt(build_address).record.primitive_count = total;
}
