// Traces the ray that a shader has asked for. Any-hit and intersection shaders run inside the traversal's loop. They
// cannot trace, so one query serves every depth of recursion.
#ifndef COPPICE_PIPELINE_TRACE_GLSL
#define COPPICE_PIPELINE_TRACE_GLSL

#include "ray_pipeline/frames.glsl"
#include "ray_pipeline/sbt.glsl"
#include "ray_pipeline/work_stealing.glsl"

const uint RAY_SKIP_CLOSEST_HIT = 0x8u;
const uint HIT_KIND_FRONT = 0xfeu, HIT_KIND_BACK = 0xffu;

struct Ray {
    uvec2 tlas;
    vec3 origin;
    float tmin;
    vec3 direction;
    float tmax;
};

// The operands of OpTraceRayKHR.
Ray requested_ray;
uint ray_flags;

// Whether the trace is into a hit object, and so runs no closest-hit or miss shader.
bool defers_shader;

// The narrow ones share a word, as they take registers all through the traversal.
uint narrow_operands;

void set_narrow_operands(const uint mask, const uint offset, const uint stride, const uint miss)
{
    narrow_operands = (mask & 0xffu) | ((offset & 0xfu) << 8) | ((stride & 0xfu) << 12) | (miss << 16);
}

uint cull_mask() { return narrow_operands & 0xffu; }
uint sbt_offset() { return (narrow_operands >> 8) & 0xfu; }
uint sbt_stride() { return (narrow_operands >> 12) & 0xfu; }
uint miss_index() { return narrow_operands >> 16; }

// Those of the hit that the next shader is run for, and those of the closest one that was reported and accepted.
uint attributes[attribute_words], accepted_attributes[attribute_words];
uint hit_kind, accepted_hit_kind;

const uint ACCEPT = 0u, IGNORE = 1u, ACCEPT_AND_END = 2u;
uint verdict;

// The any-hit shader of the intersection shader that is running, or 0 if its AABB is opaque.
uvec2 any_hit_for_reports;

uint hit_record_index(const bool committed)
{
    return coppice_query_binding_offset(OWN, committed) + sbt_offset() +
           (sbt_stride() * coppice_query_geometry(OWN, committed));
}

void describe_triangle(const bool committed)
{
    const uvec2 barycentrics = floatBitsToUint(coppice_query_barycentrics(OWN, committed));
    [[unroll]] for (uint i = 0u; i < attribute_words; i++)
        attributes[i] = i == 0u ? barycentrics.x : (i == 1u ? barycentrics.y : 0u);
    hit_kind = coppice_query_front_face(OWN, committed) ? HIT_KIND_FRONT : HIT_KIND_BACK;
}

// OpIgnoreIntersectionKHR and OpTerminateRayKHR.
void end_any_hit(const bool ignores)
{
    verdict = ignores ? IGNORE : ACCEPT_AND_END;
    suspended = true;
}

// OpReportIntersectionKHR is these two, around a call of the any-hit shader that the first returns.
uvec2 begin_report(const float t, const uint kind)
{
    const bool is_in_range = t >= coppice_query_tmin(OWN) && t <= coppice_query_t(OWN, true);
    verdict = is_in_range ? ACCEPT : IGNORE;
    coppice_queries[OWN].candidate.t = t;
    hit_kind = kind;
    return is_in_range ? any_hit_for_reports : uvec2(0u);
}

bool end_report()
{
    suspended = verdict == ACCEPT_AND_END || (verdict == ACCEPT && (ray_flags & COPPICE_RAY_FIRST_HIT) != 0u);
    if (verdict != IGNORE) {
        [[unroll]] for (uint i = 0u; i < attribute_words; i++)
            accepted_attributes[i] = attributes[i];
        accepted_hit_kind = hit_kind;
        coppice_query_confirm(OWN);
    }
    return verdict != IGNORE;
}

void judge_aabb()
{
    verdict = ACCEPT;
    suspended = false;
    const GroupHandle group = select_record(HIT_TABLE, hit_record_index(false));
    any_hit_for_reports = coppice_query_candidate_box_opaque(OWN) ? uvec2(0u) : group.any_hit;
    run_intersection(group.intersection);
    if (verdict == ACCEPT_AND_END)
        coppice_query_terminate(OWN);
}

void judge_triangle()
{
    verdict = ACCEPT;
    suspended = false;
    if (triangle_any_hit_count != 0u && (coppice_queries[OWN].candidate.bits & COPPICE_HIT_OPAQUE) == 0u) {
        const GroupHandle group = select_record(HIT_TABLE, hit_record_index(false));
        describe_triangle(false);
        run_triangle_any_hit(group.any_hit);
    }
    if (verdict != IGNORE)
        coppice_query_confirm(OWN);
    if (verdict == ACCEPT_AND_END)
        coppice_query_terminate(OWN);
}

void judge_candidate()
{
    if ((pipeline_ray_flags & COPPICE_RAY_SKIP_BOXES) == 0u &&
        (coppice_queries[OWN].candidate.bits & COPPICE_HIT_AABB) != 0u)
        judge_aabb();
    else
        judge_triangle();
}

// A lane that has asked for no trace comes along to help the others. Even the deepest shader may trace into a
// hit object.
void trace_requested_ray(const bool is_requested)
{
    const uint depth_limit = max_recursion_depth + uint(has_hit_objects != 0u && defers_shader);
    traverse(is_requested && trace_depth < depth_limit ? requested_ray.tlas : uvec2(0u), ray_flags, cull_mask(),
             requested_ray.origin, requested_ray.tmin, requested_ray.direction, requested_ray.tmax);
}

void select_hit_or_miss(const bool is_hit, const uint index)
{
    const uvec2 hash = select_record(is_hit ? HIT_TABLE : MISS_TABLE, index).shader;
    if (is_hit)
        select_closest_hit(hash);
    else
        select_miss(hash);
}

// Selects the closest-hit or miss shader, if any.
void end_trace()
{
    trace_depth++;
    describe_triangle(true);
    const uint type = coppice_query_type(OWN, true);
    if ((pipeline_ray_flags & COPPICE_RAY_SKIP_BOXES) == 0u && type == COPPICE_HIT_AABB) {
        [[unroll]] for (uint i = 0u; i < attribute_words; i++)
            attributes[i] = accepted_attributes[i];
        hit_kind = accepted_hit_kind;
    }
    sbt_record = arguments.launch;
    const bool is_hit = type != 0u;
    if (has_hit_objects != 0u && defers_shader)
        return;
    if (is_hit ? (ray_flags & RAY_SKIP_CLOSEST_HIT) != 0u : trace_depth > max_recursion_depth)
        return;
    uint index = miss_index();
    if (is_hit)
        index = hit_record_index(true);
    select_hit_or_miss(is_hit, index);
}

#endif
