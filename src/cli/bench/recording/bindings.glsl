/* What each draw and dispatch is given. */
layout(binding = 0) uniform Object { vec4 position; };
layout(binding = 1) readonly buffer Offsets { vec4 offsets[]; };
layout(push_constant) uniform Constants { uint index; };
