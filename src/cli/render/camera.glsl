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
layout(push_constant) uniform Constants { frame constants; };

#include "shading.glsl"

const float T_MAX = 1000, RAY_EPSILON = 1e-3;

// Through a random point of this invocation's pixel. False if that lies outside the picture.
bool camera_ray(out uint index, out vec3 direction)
{
    uvec2 position = gl_GlobalInvocationID.xy + uvec2(0, constants.first_row);
    seed_random(position);
    vec2 film = (vec2(position) + next_random().xy - 0.5 * vec2(constants.width, constants.height)) / constants.height;
    vec3 right = normalize(cross(constants.view.forward, vec3(0, 1, 0))), down = cross(constants.view.forward, right);
    direction = normalize(constants.view.focal_length * constants.view.forward + film.x * right + film.y * down);
    index = position.y * constants.width + position.x;
    return position.x < constants.width && position.y < constants.height;
}
