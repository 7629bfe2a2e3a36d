// What the linker fills in: the sizes that a pipeline's shaders need, and the functions that choose among them.
#ifndef COPPICE_LINKAGE_GLSL
#define COPPICE_LINKAGE_GLSL

layout(constant_id = 0) const uint max_recursion_depth = 1u;
layout(constant_id = 1) const uint pipeline_ray_flags = 0u;
layout(constant_id = 2) const uint triangle_any_hit_count = 0u;
layout(constant_id = 3) const uint payload_words = 1u;
layout(constant_id = 4) const uint attribute_words = 2u;
layout(constant_id = 5) const uint raygen_frame_words = 1u;

// Closest-hit and miss shaders share their frames. A frame ends with the words of the payload from `tail_start` to
// `tail_end`, which some shader does not declare and yet must leave as they were.
layout(constant_id = 6) const uint hit_frame_count = 0u;
layout(constant_id = 7) const uint hit_frame_words = 1u;
layout(constant_id = 8) const uint hit_tail_start = 0u;
layout(constant_id = 9) const uint hit_tail_end = 0u;

layout(constant_id = 10) const uint callable_frame_count = 0u;
layout(constant_id = 11) const uint callable_frame_words = 1u;
layout(constant_id = 12) const uint callable_tail_start = 0u;
layout(constant_id = 13) const uint callable_tail_end = 0u;

// What any of the shaders may ask for.
layout(constant_id = 14) const uint executes_callables = 0u;
layout(constant_id = 15) const uint possible_ray_flags = 0u;
layout(constant_id = 16) const uint suspending_stages = 0u;
layout(constant_id = 17) const uint has_hit_objects = 0u;
layout(constant_id = 18) const uint records_hits = 0u; // from indices alone

layout(constant_id = 19) const uint steals_work = 0u;
layout(constant_id = 20) const uint max_subgroup_size = 128u;

// As VkShaderStageFlagBits.
const uint RAYGEN_STAGE = 0x100u, CALLABLE_STAGE = 0x2000u;

// The number of the shader that runs next, or 0 for none.
uint current_shader;

// These set current_shader if the pipeline has a shader of that stage with that hash.
void select_raygen(const uvec2 hash) {}
void select_closest_hit(const uvec2 hash) {}
void select_miss(const uvec2 hash) {}
void select_callable(const uvec2 hash) {}

// These run current_shader if it is of that stage, and then leave_shader.
void run_raygen() {}
void run_closest_hit() {}
void run_miss() {}
void run_callable() {}

// These run the shader with that hash, if there is one.
void run_triangle_any_hit(const uvec2 hash) {}
void run_intersection(const uvec2 hash) {}

#endif
