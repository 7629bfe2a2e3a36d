// What a shader that fills pixels starts from: the frame, and a ray for each pixel.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Vertices { float coordinates[]; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Indices { uint corners[]; };
layout(buffer_reference) buffer Surfaces;
layout(buffer_reference) buffer Pixels;

#include "frame.h"

layout(buffer_reference, buffer_reference_align = 16) readonly buffer Surfaces { surface of[]; };
layout(buffer_reference, buffer_reference_align = 16) buffer Pixels { pixel at[]; };

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(push_constant) uniform Constants { frame the; };

#include "light.glsl"

const float FAR = 1000, SURFACE_GAP = 1e-3;

// Through a random point of this invocation's pixel. False if that lies outside the picture.
bool aim_camera(out uint index, out vec3 direction)
{
    uvec2 position = gl_GlobalInvocationID.xy + uvec2(0, the.first_row);
    seed_chance(position);
    vec2 film = (vec2(position) + next_chance().xy - 0.5 * vec2(the.width, the.height)) / the.height;
    vec3 right = normalize(cross(the.view.forward, vec3(0, 1, 0))), down = cross(the.view.forward, right);
    direction = normalize(the.view.focal_length * the.view.forward + film.x * right + film.y * down);
    index = position.y * the.width + position.x;
    return position.x < the.width && position.y < the.height;
}
