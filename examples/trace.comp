// One ray for each character, straight down. It notes which instance and which triangle it hits.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "coppice/ray_query.glsl"

layout(local_size_x = 48) in;

layout(buffer_reference, buffer_reference_align = 4) writeonly buffer Picture { uint characters[]; };

layout(push_constant) uniform Arguments {
    uvec2 tlas;
    Picture picture;
};

void main()
{
    const uvec2 cell = gl_GlobalInvocationID.xy;
    const vec3 origin = vec3((vec2(cell) + 0.5) / vec2(8.0, 4.0), 10.0);

    coppice_query_initialize(0, tlas, COPPICE_RAY_OPAQUE, 0xff, origin, 0.0, vec3(0.0, 0.0, -1.0), 100.0);
    while (coppice_query_proceed(0)) {
    }

    const bool hit = coppice_query_type(0, true) != 0;
    picture.characters[cell.y * gl_WorkGroupSize.x + cell.x] =
        hit ? coppice_query_custom_index(0, true) + coppice_query_primitive(0, true) : 0x2e; // a full stop
}
