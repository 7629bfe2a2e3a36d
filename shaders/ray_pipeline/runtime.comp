// The compute shader that a ray tracing pipeline's shaders are linked into. One loop holds the traversal once and each
// shader once, so all lanes trace together whichever shader sent them.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "ray_pipeline/hit_object.glsl"

// What a suspended shader waits for: a trace, a hit object's shader, or else this callable.
bool is_trace_requested, is_execution_requested;
uint requested_callable;

// OpTraceRayKHR and OpExecuteCallableKHR. They always suspend the shader. Past the allowed depth nothing runs.
void request_trace(const uvec2 tlas, const uint flags, const uint mask, const uint offset, const uint stride,
                   const uint miss, const vec3 origin, const float tmin, const vec3 direction, const float tmax)
{
    requested_ray = Ray(tlas, origin, tmin, direction, tmax);
    ray_flags = flags;
    set_narrow_operands(mask, offset, stride, miss);
    is_trace_requested = true;
    suspended = true;
}

void request_callable(const uint index)
{
    requested_callable = index;
    suspended = true;
}

// OpHitObjectExecuteShaderEXT, after unpack_hit_object.
void request_execution()
{
    is_execution_requested = true;
    suspended = true;
}

void start_requested_callable()
{
    if (callable_depth < callable_frame_count || callable_depth == 0u)
        select_callable(select_record(CALLABLE_TABLE, requested_callable).shader);
    callable_depth++;
}

bool has_ended()
{
    return current_shader == 0u && trace_depth == 0u && !is_in_callable();
}

// The linker calls this after each shader that the functions below run. It selects the next one, if that needs no trace.
void leave_shader(const uint stage)
{
    const bool is_suspended = (suspending_stages & stage) != 0u && suspended;
    if (is_suspended)
        note_suspended_shader(stage);
    current_shader = 0u;
    suspended = false;
    if (!is_suspended && stage != RAYGEN_STAGE)
        return_to_caller(stage == CALLABLE_STAGE);
    if (has_hit_objects != 0u && is_suspended && is_execution_requested)
        trace_depth++;
    else if (is_suspended && executes_callables != 0u && !is_trace_requested)
        start_requested_callable();
    requested_callable = 0u;
}

// Runs shaders until one asks for a trace, or the ray generation shader ends. The stages stand in the order in which
// they return to each other, so one round usually does, and the lanes meet again at each.
void run_shaders()
{
    const bool may_take_rounds = executes_callables != 0u || hit_frame_count > 1u || has_hit_objects != 0u;
    is_trace_requested = is_execution_requested = defers_shader = false;
    // These only show the compiler that the old requests need no registers.
    Ray undefined;
    requested_ray = undefined;
    do {
        requested_callable = 0u;
        if (has_hit_objects != 0u && is_execution_requested)
            select_shader_of_hit_object();
        is_execution_requested = false;
        if (current_shader == 0u && !has_ended())
            return_to_caller(is_in_callable());
        if (executes_callables != 0u)
            run_callable();
        run_miss();
        run_closest_hit();
        run_raygen();
    } while (may_take_rounds && !is_trace_requested && !has_ended());
}

void main()
{
    trace_depth = callable_depth = current_shader = 0u;
    suspended = false;

    const GroupHandle raygen = select_record(RAYGEN_TABLE, 0u);
    if (find_launch_id())
        select_raygen(raygen.shader);
    while (true) {
        run_shaders();
        if (!any_lane(is_trace_requested))
            break;
        trace_requested_ray(is_trace_requested);
        current_shader = 0u; // so that neither needs a register during the traversal
        suspended = false;
        if (is_trace_requested)
            end_trace();
    }
}
