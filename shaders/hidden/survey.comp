// See survey.glsl. Each workgroup writes one part, so that nothing needs clearing first.
#version 460
#extension GL_GOOGLE_include_directive : require

#define TILE_SIZE SURVEY_PART_SIZE
#include "shared/records.h"
#include "build/leaf.glsl"
#include "hidden/survey.glsl"

layout(constant_id = 3) const uint MAX_PARTS = SURVEY_MAX_PARTS;

layout(push_constant) uniform Arguments {
    uvec2 builds;
};

shared Box visible_parts[SUBGROUP_COUNT], hidden_parts[SUBGROUP_COUNT];

void main()
{
    select_build(builds, gl_WorkGroupID.y);
    if (group_index() >= build.survey_parts)
        return;

    Box visible = EMPTY_BOX, hidden = EMPTY_BOX;
    const Span part = part_of(Span(0u, build.primitive_count), group_index(), build.survey_parts);
    for (uint i = part.begin + THREAD; i < part.end; i += GROUP_SIZE) {
        const CoppiceInstance instance = load_instance(GEOMETRY(0u), i);
        Box box;
        const bool is_visible = place_instance(instance, box);
        // A transform that is not finite tells nothing of where the instance will be.
        const mat4x3 matrix = coppice_matrix(instance.object_to_world);
        const bool has_place = instance.structure != uvec2(0u) && is_finite(mat3(matrix)) && coppice_is_finite(matrix[3]);
        if (is_visible)
            visible = unite(visible, box);
        else if (has_place)
            hidden = unite(hidden, box);
    }
    visible = subgroup_union(visible);
    hidden = subgroup_union(hidden);
    if (LANE == 0u) {
        visible_parts[gl_SubgroupID] = visible;
        hidden_parts[gl_SubgroupID] = hidden;
    }
    barrier();
    if (THREAD != 0u)
        return;

    for (uint i = 1u; i < SUBGROUP_COUNT; i++) {
        visible = unite(visible, visible_parts[i]);
        hidden = unite(hidden, hidden_parts[i]);
    }
    SurveyPartAt at = SURVEY_PART(group_index());
    at.corners[0] = vec4(visible.low, 0.0);
    at.corners[1] = vec4(visible.high, 0.0);
    at.corners[2] = vec4(hidden.low, 0.0);
    at.corners[3] = vec4(hidden.high, 0.0);
    if (group_index() == 0u)
        ANY_HIDDEN = 0u;
}
