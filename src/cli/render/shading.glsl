// The path tracer's random numbers, sky, haze and textures. The colours and frequencies only shape the picture.

const float PI = 3.14159265, SUN_RADIUS = 0.012;
const float HAZE_DEPTH = 14; // of the layer of air, from the ground up

uint hash(uint bits)
{
    for (int round = 0; round < 3; round++)
        bits = (bits ^ (bits >> 15)) * 0x9e3779b1u + 1;
    return bits ^ (bits >> 16);
}

float to_unit(uint bits)
{
    return float(bits >> 8) / float(1 << 24);
}

// 2^32 over the plastic number, over its square, and over the golden ratio.
const uvec3 SEQUENCE_STEPS = uvec3(3242174889u, 2447445414u, 2654435769u);

uint random_state, dither;

void seed_random(uvec2 position)
{
    random_state = (position.y << 16) | position.x;
    dither = position.x * SEQUENCE_STEPS.x + position.y * SEQUENCE_STEPS.y;
}

// Three numbers in [0, 1). Over a pixel's samples they step by irrational amounts (Roberts
// 2018, "The unreasonable effectiveness of quasirandom sequences"), and so spread evenly. The last
// does so over neighbouring pixels too, which makes the sunbeams' grain fine.
vec3 next_random()
{
    uvec3 start;
    start.x = hash(random_state);
    start.y = hash(start.x);
    random_state = hash(start.y);
    dither += 0x5bd1e995u;
    start.z = dither;
    uvec3 bits = start + constants.sample_index * SEQUENCE_STEPS;
    return vec3(to_unit(bits.x), to_unit(bits.y), to_unit(bits.z));
}

vec3 sample_sphere(vec2 xi)
{
    float y = 2 * xi.x - 1, angle = 2 * PI * xi.y;
    return vec3(0, y, 0) + sqrt(1 - y * y) * vec3(cos(angle), 0, sin(angle));
}

vec3 sky(vec3 direction)
{
    vec3 base = mix(vec3(0.16, 0.42, 1.1), vec3(0.95, 0.82, 0.66), pow(1 - clamp(direction.y, 0, 0.99), 4));
    float glow = pow(max(dot(direction, constants.view.sun_direction), 1e-3), 12);
    return constants.view.sky_brightness * (base + glow * vec3(1, 0.62, 0.25));
}

vec3 sun_disc(vec3 direction)
{
    float offset = distance(direction, constants.view.sun_direction) / SUN_RADIUS;
    return constants.view.sun_colour * 6 / (1 + offset * offset);
}

float opacity(float depth)
{
    return 1 - exp(-constants.view.haze * depth);
}

// The phase function of Henyey and Greenstein (1941), times pi because the sun's colour is divided by it.
float phase_function(vec3 direction)
{
    const float G = 0.62;
    return (1 - G * G) / (4 * pow(1 + G * G - 2 * G * dot(direction, constants.view.sun_direction), 1.5));
}

vec3 texture_colour(uint material, vec3 position, uint triangle)
{
    if (material == MATERIAL_LEAF) {
        float age = to_unit(hash(triangle / 2));
        return mix(vec3(0.7, 0.8, 0.85), vec3(1.25, 1.1, 1), age);
    }
    if (material == MATERIAL_BARK) {
        uvec3 cell = uvec3(ivec3(floor(position * vec3(6, 22, 6) + 0.6 * sin(9 * position.yzx))));
        float scar = to_unit(hash(cell.x + hash(cell.y + hash(cell.z))));
        return vec3(scar < 0.17 ? 0.2 : mix(0.8, 1, scar));
    }
    return vec3(1);
}

vec3 water_normal(vec3 position)
{
    vec2 slope = sin(position.xz * vec2(3.1, 7.3) + 1.7 * sin(position.zx * vec2(2.3, 1.9)));
    slope += 0.6 * sin(position.xz * vec2(8.7, 17.9) + 2.3 * sin(position.zx * vec2(4.1, 3.7)));
    return normalize(vec3(0.004 * slope.x, 1, 0.007 * slope.y));
}
