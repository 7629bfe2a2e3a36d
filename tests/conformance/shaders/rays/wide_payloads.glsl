#version 460
// A payload whose members are not 32 bits wide.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "common.glsl"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer Word { uint word; };

struct Wide {
    uint8_t byte;
    uint64_t large;
    f16vec3 halves;
    Word pointer;
    i64vec2 pair;
};

void put_wide(Wide value)
{
    put(uvec3(value.byte, unpack32(value.large)));
    put(vec3(value.halves));
    put(value.pointer.word);
    put(uvec3(value.pair.x >> 32, value.pair.y >> 32, value.pair.y));
}

#ifdef WIDE_RGEN
layout(location = 0) rayPayloadEXT Wide payload;
layout(push_constant) uniform Constants { Word first; };

void main()
{
    uint n = argument();
    payload = Wide(uint8_t(n), pack64(uvec2(n + 1, n + 2)), f16vec3(n, 0.5, -2), first,
                   i64vec2(-1, pack64(uvec2(4, 3))));
    TRACE(0)
    put_wide(payload);
}
#endif

#ifdef WIDE_RMISS
layout(location = 0) rayPayloadInEXT Wide payload;

void main()
{
    put_wide(payload);
    payload.byte += uint8_t(200);
    payload.large <<= 32;
    payload.halves = payload.halves.zyx;
    payload.pointer = Word(uint64_t(payload.pointer) + 4);
    payload.pair = payload.pair.yx;
}
#endif
