// One path of diffuse bounces. The shader that includes this defines find_surface.
#include "shading.glsl"

const uint BOUNCES = 4;

Surface find_surface(vec3 origin, vec3 direction);

float next_random(inout uint state)
{
    state = state * 1664525u + 1013904223u;
    uint bits = (state ^ (state >> 15)) * 0x2c1b3c6du;
    return float(bits >> 8) / float(1 << 24);
}

// A point of the unit sphere, added to the normal, has a cosine distribution. The sphere is a little smaller, so
// that the sum is never zero.
vec3 diffuse_direction(vec3 normal, inout uint random)
{
    float y = 2 * next_random(random) - 1, angle = 6.2831853 * next_random(random) - 3.1415927;
    float radius = sqrt(1 - y * y);
    return normalize(normal + 0.999 * vec3(radius * cos(angle), y, radius * sin(angle)));
}

// Stores the pixel's colour, and how many surfaces its path hit.
void trace_path(uvec2 pixel)
{
    uint index = pixel.y * frame.side + pixel.x, random = index * 0x9e3779b9u;
    vec2 film = (vec2(pixel) + 0.5) / float(frame.side) - 0.5;
    vec3 origin = frame.eye, direction = normalize(frame.forward + film.x * frame.right + film.y * frame.down);

    vec3 light = vec3(0), throughput = vec3(1);
    uint hits = 0;
    for (; hits < BOUNCES; hits++) {
        Surface surface = find_surface(origin, direction);
        light += throughput * surface.light;
        if (!surface.hit)
            break;
        throughput *= surface.colour;
        origin = surface.position;
        direction = diffuse_direction(surface.normal, random);
    }
    frame.pixels.values[index] = vec4(light, hits);
}
