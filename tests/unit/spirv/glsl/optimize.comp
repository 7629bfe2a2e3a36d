#version 460
// A module for each test of optimize.c.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_shuffle : require

layout(binding = 0) buffer Data { uint u[64]; float f[64]; };

#if defined(FOLDING)
// Each function gives a digit, by another way of returning.
uint by_selections(uint n)
{
    if (n == 0)
        return 1;
    if (n == 1)
        return 2;
    return 3;
}

uint from_nested(uint n)
{
    if (n > 0) {
        if (n == 1)
            return 4;
        n++;
    }
    return n;
}

uint from_switch(uint n)
{
    switch (n) {
    case 5:
        n++;
    case 6:
        return n;
    }
    return 0;
}

struct Inner { uvec3 vector; uint array[3]; };
struct Outer { Inner inner[2]; bool flag; };
Outer global;

void fill(out Inner inner)
{
    inner.vector = uvec3(1, 7, 3).zxy;
    [[unroll]] for (uint i = 0; i < 3; i++)
        inner.array[i] = 4 * i;
}

void main()
{
    fill(global.inner[1]);
    global.flag = true;
    const Outer copy = global;
    uint sum = 0;
    do
        sum = 100000 * by_selections(1) + 10000 * from_nested(1) + 1000 * from_nested(2) + 100 * from_switch(5);
    while (!copy.flag);
    u[0] = sum + 10 * copy.inner[1].vector.z + copy.inner[1].array[2];
}

#elif defined(RETURNS)
uint by_selections(uint n)
{
    if (n == 0)
        return u[1];
    if (n == 1)
        return u[2];
    return u[3];
}

void main() { u[0] = by_selections(u[0]); }

#elif defined(RETURNS_FROM_LOOPS)
uint search(uint n)
{
    for (uint i = 0; i < n; i++) {
        while (true) {
            if (u[i] == n)
                return i;
            switch (u[i]--) {
            case 1:
                return 7;
            }
        }
    }
    return 0;
}

bool goes_on(const bool is_known)
{
    if (u[1] > 0) {
        if (is_known)
            return true;
        u[2]++;
    } else {
        return false;
    }
    return u[2] > 0;
}

void main()
{
    do
        u[0] = search(u[0]) + search(u[1]);
    while (goes_on(true));
}

#elif defined(MEMORY)
struct State { uint stack[9]; uint top; } state;
const uint primes[5] = {2, 3, 5, 7, 11};

void main()
{
    uint unread[7], dead = 1;
    state.top = 0;
    for (uint i = 0; i < u[0]; i++) {
        state.stack[state.top++] = primes[u[i]];
        unread[i] = dead *= 12345;
    }
    u[0] = state.stack[u[1]];
}

#elif defined(LOOP_CONSTANT)
void main()
{
    float limit = 2.5;
    uint level = 0;
    while (u[0]-- > 0) {
        if (level != 0)
            level += u[54];
        if (u[1] > 0)
            limit = subgroupShuffle(limit, u[2]);
    }
    f[0] = limit;
    u[3] = level;
}

#elif defined(GUARDED_LOADS)
layout(push_constant) uniform Constants { uint words[4]; };

void main()
{
    const uint n = u[0];
    u[1] = n == 1 ? gl_LocalInvocationIndex + words[2] : n;
    u[2] = n < 4 ? words[n] : n;
    uint local[3];
    local[n] = n;
    u[3] = n == 2 ? local[2] + n : n;
}

#elif defined(KNOWN_BITS)
void main()
{
    const uint flags = (u[0] & 0xcu) | 0x200u, n = u[1];
    if ((flags & (0x100u | (n == 0 ? 0u : (n == 1 ? 0x10u : 0x20u)) | 0x40u)) != 0)
        u[2] = 111;
    if ((flags & 0x200u) != 0)
        u[3] = 222;
    if ((flags & 0x204u) == 0x200u)
        u[4] = 333;
    if ((flags & (n != 0 ? 0x200u : 0x100u)) != 0)
        u[5] = 444;
}

#elif defined(DECORATIONS)
layout(binding = 1) uniform texture2D images[];
layout(binding = 2) uniform sampler filtering;
layout(binding = 3) volatile buffer Shared { uint polled; };
layout(buffer_reference) buffer Word { uint value; };
layout(push_constant) uniform Constants { Word first, second; };

float exact(float a, float b)
{
    precise float sum = a * b + 0.0;
    return sum;
}

float rough(mediump float a) { return a - a; }

vec2 place()
{
    if (f[0] > 0)
        return vec2(f[1]);
    return vec2(0);
}

void main()
{
    f[2] = exact(f[3], 1.0) + exact(f[4], f[5]) + rough(f[6]);
    f[7] = textureLod(nonuniformEXT(sampler2D(images[nonuniformEXT(u[0])], filtering)), place(), 0).x;
    uint unused = polled;
    Word either = first;
    [[dont_flatten]] if (u[1] > 0)
        either = second;
    restrict Word alone = first;
    [[unroll]] for (uint i = 0; i < u[2]; i++)
        either.value += alone.value;
}

#elif defined(TEMPLATE) || defined(UNSHARED)
layout(binding = 1) uniform sampler2D images[4];

void shade(const uint material)
{
#ifdef TEMPLATE
    float x = sqrt(f[u[1]]);
    if (x > 1)
        x = log(x + f[2]);
    f[0] = x;
    x = sin(x + float(material));
    f[1] = exp(x * x);
#else
    const uint index = u[1];
    f[0] = textureLod(images[index], vec2(0), 0).x + float(subgroupShuffle(index, 1));
    f[1] = sqrt(f[2]);
#endif
}

void main()
{
    const uint material = u[0];
    if (material < 2) {
        if (material < 1)
            shade(0);
        else
            shade(1);
    } else {
        shade(2);
    }
}

#elif defined(COMMON_END)
void main()
{
    float x;
    if (u[0] > 0)
        x = exp(sqrt(f[1] * 2));
    else
        x = exp(sqrt(f[2] * 3));
    f[0] = x;
}

#elif defined(SAMPLED_COPIES)
layout(set = 1, binding = 0) uniform texture2D maps[];
layout(set = 1, binding = 1) uniform sampler linear;
layout(set = 1, binding = 2) buffer Texel {
    vec4 texel;
    uint map;
};

#define SAMPLE(i, place) textureLod(nonuniformEXT(sampler2D(maps[nonuniformEXT(i)], linear)), place, 0.0)

vec2 choose_place()
{
    if (texel.x > 0.0)
        map++;
    return texel.zw;
}

void main()
{
    uint i = map;
    texel = SAMPLE(i, choose_place());
    if (texel.x > 0.0)
        texel = SAMPLE(i, vec2(0.25));
    else
        texel = SAMPLE(i, vec2(0.75));
}

#elif defined(DOUBLING)
void level0() { u[0] = 3 * u[u[0]] + 1; }
#define LEVEL(name, below) void name() { below(); below(); below(); below(); }
LEVEL(level1, level0) LEVEL(level2, level1) LEVEL(level3, level2) LEVEL(level4, level3) LEVEL(level5, level4)
LEVEL(level6, level5) LEVEL(level7, level6) LEVEL(level8, level7) LEVEL(level9, level8) LEVEL(level10, level9)
LEVEL(level11, level10) LEVEL(level12, level11) LEVEL(level13, level12) LEVEL(level14, level13) LEVEL(main, level14)
#endif
