// The bounds of an updatable TLAS's visible instances, and of its hidden ones. The build moves a scaled copy of the
// hidden ones beside the visible, so that they get a subtree of their own and leave the others their Morton grid.
// They keep their order in space, which makes that a good tree if an update shows them where they are.
#ifndef SURVEY_GLSL
#define SURVEY_GLSL

#include "build/record.glsl"
#include "lib/box.glsl"
#include "lib/structure.glsl"

layout(buffer_reference, buffer_reference_align = 16) COHERENT buffer SurveyAt { uint any_hidden; };
// The low and the high corner of the visible instances, and then of the hidden.
layout(buffer_reference, buffer_reference_align = 16) buffer SurveyPartAt { vec4 corners[4]; };

#define ANY_HIDDEN SurveyAt(build.survey).any_hidden
#define SURVEY_PART(part) SurveyPartAt(coppice_block(build.survey, 1u + (part)))

Box subgroup_union(const Box box)
{
    return Box(subgroupMin(box.low), subgroupMax(box.high));
}

// By a whole subgroup. Where the build is to put a hidden instance's box.
Box set_apart(const Box box)
{
    Box visible = EMPTY_BOX, hidden = EMPTY_BOX;
    [[dont_unroll]] for (uint part = LANE; part < build.survey_parts; part += SUBGROUP_SIZE) {
        SurveyPartAt at = SURVEY_PART(part);
        visible = unite(visible, Box(at.corners[0].xyz, at.corners[1].xyz));
        hidden = unite(hidden, Box(at.corners[2].xyz, at.corners[3].xyz));
    }
    visible = subgroup_union(visible);
    hidden = subgroup_union(hidden);

    // The copy is as large as the visible scene, or else large enough for the 13 bits that a key has for an axis.
    const float side = max(coppice_max3(visible.high - visible.low), coppice_max3(abs(visible.low)) * exp2(13.0 - 23.0));
    const float per_side = 1.0 / max(coppice_max3(hidden.high - hidden.low), 1.0 / FARTHEST);
    const Box unit = Box(clamp((box.low - hidden.low) * per_side, 0.0, 1.0), clamp((box.high - hidden.low) * per_side, 0.0, 1.0));
    // Across a gap of one side, any two boxes make a larger one than the whole of either scene.
    const vec3 corner = visible.low + 2.0 * side;
    return is_empty(visible) ? box : tame(Box(corner + unit.low * side, corner + unit.high * side));
}

#endif
