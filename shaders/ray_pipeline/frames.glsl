// The call stack. To trace a ray or execute a callable, a shader saves what it needs in its frame, sets `suspended`
// and returns. Entered again with that set, it goes on from there.
//
// Callables cannot trace, so the stack is the ray generation shader, then hit and miss shaders, then callables. Each of
// the three has an array of frames, which stays in registers if it has only one. Word 0 is the shader's number.
#ifndef COPPICE_FRAMES_GLSL
#define COPPICE_FRAMES_GLSL

#extension GL_EXT_control_flow_attributes : require

#include "ray_pipeline/linkage.glsl"

// Any-hit and intersection shaders also set it, to return from all their functions.
bool suspended;

// Payloads and callable data pass between shaders as these words.
uint payload[payload_words];

// How many traces and how many callables are under way.
uint trace_depth, callable_depth;

bool is_in_callable() { return executes_callables != 0u && callable_depth != 0u; }

uint raygen_frames[1][raygen_frame_words];
uint hit_frames[hit_frame_count > 1u ? hit_frame_count : 1u][hit_frame_words];
uint callable_frames[callable_frame_count > 1u ? callable_frame_count : 1u][callable_frame_words];

// How many shaders of its kind are suspended beneath the current one.
uint hit_level() { return trace_depth - 1u; }
uint callable_level() { return callable_depth - 1u; }

// The current shader's frame. It stays within the array for one that has none, and so cannot be suspended.
uint raygen_frame() { return 0u; }
uint hit_frame() { return hit_frame_count > 1u ? min(hit_level(), hit_frame_count - 1u) : 0u; }
uint callable_frame() { return callable_frame_count > 1u ? min(callable_level(), callable_frame_count - 1u) : 0u; }

void note_suspended_shader(const uint stage)
{
    if (stage == CALLABLE_STAGE)
        callable_frames[callable_frame()][0] = current_shader;
    else if (stage == RAYGEN_STAGE)
        raygen_frames[0][0] = current_shader;
    else
        hit_frames[hit_frame()][0] = current_shader;
}

// Makes the caller of the shader that has ended the current one.
void return_to_caller(const bool from_callable)
{
    if (from_callable)
        callable_depth--;
    else
        trace_depth--;

    if (callable_frame_count != 0u && is_in_callable())
        current_shader = callable_frames[callable_frame()][0];
    else if (hit_frame_count != 0u && trace_depth != 0u)
        current_shader = hit_frames[hit_frame()][0];
    else
        current_shader = raygen_frames[0][0];
    suspended = true;
}

// A shader that can be suspended calls one of these when it ends. Undefined values tell the compiler that the old ones
// need not be kept, which it cannot see in the loop. That matters only for those that may be in registers.
#define FORGET(words, count)                                             \
    [[unroll]] for (uint i = 0u; i < (count <= 64u ? count : 0u); i++) { \
        uint undefined;                                                  \
        words[i] = undefined;                                            \
    }

void end_raygen()
{
    FORGET(raygen_frames[0], raygen_frame_words)
    FORGET(payload, payload_words)
}

void end_hit_shader()
{
    if (hit_frame_count == 1u)
        FORGET(hit_frames[0], hit_frame_words)
}

#define COPY_TAIL(kind, is_saving)                                                                    \
    if (kind##_tail_start < kind##_tail_end && kind##_level() < kind##_frame_count) {                 \
        [[unroll]] for (uint i = kind##_tail_start; i < kind##_tail_end; i++) {                       \
            if (is_saving)                                                                            \
                kind##_frames[kind##_frame()][kind##_frame_words - kind##_tail_end + i] = payload[i]; \
            else                                                                                      \
                payload[i] = kind##_frames[kind##_frame()][kind##_frame_words - kind##_tail_end + i]; \
        }                                                                                             \
    }

void copy_hit_tail(const bool is_saving) { COPY_TAIL(hit, is_saving) }
void copy_callable_tail(const bool is_saving) { COPY_TAIL(callable, is_saving) }

#endif
