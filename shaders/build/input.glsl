// Reading the application's triangles, AABBs and instances.
#ifndef INPUT_GLSL
#define INPUT_GLSL

#include "build/record.glsl"
#include "lib/aabb.glsl"
#include "lib/structure.glsl"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer InputWords { uint words[3]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer InputRows { vec4 rows[3]; };
layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer InputQuads { uvec4 quads[4]; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer InputPointer { uvec2 address; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer InputInstance { CoppiceInstance instance; };

// The geometry that holds a primitive counted over the whole build.
uint find_geometry(const uint primitive)
{
    uint first = 0u;
    for (uint count = build.geometry_count; count > 1u; count -= count / 2u) {
        if (GEOMETRY(first + count / 2u).first_primitive <= primitive)
            first += count / 2u;
    }
    return first;
}

uvec3 load_words(const uvec2 address)
{
    InputWords at = InputWords(address);
    return uvec3(at.words[0], at.words[1], at.words[2]);
}

// Field `index` of an array of fields of up to 16 bits, aligned only to their size.
uint load_field(const uvec2 array, const uint index, const uint bits)
{
    const uint first = (array.x & 3u) * 8u + index * bits;
    const uint word = InputWords(coppice_element(array & uvec2(~3u, ~0u), first / 32u, 4u)).words[0];
    return bitfieldExtract(word, int(first % 32u), int(bits));
}

vec3 load_narrow_vertex(const uvec2 address, const uint format)
{
    const uint bits = format >> VERTEX_BITS_SHIFT, kind = format & VERTEX_KIND;
    const uvec3 raw = uvec3(load_field(address, 0u, bits), load_field(address, 1u, bits),
                            (format & VERTEX_HAS_Z) != 0u ? load_field(address, 2u, bits) : 0u);
    if (kind == VERTEX_FLOAT)
        return vec3(unpackHalf2x16(raw.x | (raw.y << 16)), unpackHalf2x16(raw.z).x);
    const bool signed = kind == VERTEX_SNORM;
    const vec3 value = signed ? vec3(ivec3(raw << (32u - bits)) >> (32u - bits)) : vec3(raw);
    precise vec3 vertex = max(value / float((1u << (bits - uint(signed))) - 1u), -1.0);
    return vertex;
}

uvec3 load_indices(const GeometryRecord geometry, const uint primitive)
{
    const uvec2 first = coppice_add(geometry.indices, uvec2(geometry.primitive_offset, 0u));
    const uvec2 at = coppice_element(first, primitive, 3u * geometry.index_size);
    if (geometry.index_size == 4u)
        return load_words(at);
    if (geometry.index_size == 2u)
        return uvec3(load_field(at, 0u, 16u), load_field(at, 1u, 16u), load_field(at, 2u, 16u));
    return 3u * primitive + uvec3(0u, 1u, 2u);
}

// Those of a primitive, and of the next if `both`.
void load_index_pair(const GeometryRecord geometry, const uint primitive, const bool both, out uvec3 own,
                     out uvec3 next)
{
    next = uvec3(0u);
    [[unroll]] for (uint i = 0u; i < trip_count(2u); i++) {
        own = next;
        next = load_indices(geometry, primitive + (both ? i : 0u));
    }
}

// Shifting lets a loop fill the columns without a variable index.
mat4x3 shift_in(const mat4x3 vertices, const vec3 last)
{
    return mat4x3(vertices[1], vertices[2], vertices[3], last);
}

// As the application stored them, in the last `count` columns.
mat4x3 load_vertices(const GeometryRecord geometry, uvec4 indices, const uint count)
{
    const uvec2 first =
        coppice_add(geometry.data, uvec2(geometry.index_size == 0u ? geometry.primitive_offset : 0u, 0u));
    const bool has_z = (geometry.vertex_format & VERTEX_HAS_Z) != 0u;
    mat4x3 vertices = mat4x3(0.0);
    if ((geometry.vertex_format >> VERTEX_BITS_SHIFT) == 32u) {
        [[unroll]] for (uint i = 0u; i < trip_count(count); i++) {
            const uvec2 address = coppice_element(first, geometry.first_vertex + indices.x, geometry.stride);
            InputWords at = InputWords(address);
            const uint z = InputWords(coppice_add(address, uvec2(has_z ? 8u : 0u, 0u))).words[0];
            vertices = shift_in(vertices, uintBitsToFloat(uvec3(at.words[0], at.words[1], has_z ? z : 0u)));
            indices = indices.yzwx;
        }
        return vertices;
    }
    [[dont_unroll]] for (uint i = 0u; i < count; i++) {
        const uvec2 address = coppice_element(first, geometry.first_vertex + indices.x, geometry.stride);
        vertices = shift_in(vertices, load_narrow_vertex(address, geometry.vertex_format));
        indices = indices.yzwx;
    }
    return vertices;
}

mat4x3 transformed(const GeometryRecord geometry, mat4x3 vertices)
{
    if (geometry.transform != uvec2(0u)) {
        InputRows at = InputRows(coppice_add(geometry.transform, uvec2(geometry.transform_offset, 0u)));
        const mat3x4 axes = transpose(vertices);
        mat3x4 result = mat3x4(0.0);
        [[unroll]] for (uint i = 0u; i < trip_count(3u); i++) {
            // A shared vertex must come out the same for every triangle.
            const vec4 row = at.rows[i];
            precise vec4 axis = row.x * axes[0] + row.y * axes[1] + row.z * axes[2] + row.w;
            result = mat3x4(result[1], result[2], axis);
        }
        vertices = transpose(result);
    }
    return vertices;
}

struct Triangle {
    uvec3 indices;
    mat3 corners;
    bool is_active;
};

Triangle load_triangle(const GeometryRecord geometry, const uvec3 indices)
{
    const mat4x3 vertices = load_vertices(geometry, indices.xyzz, 3u), result = transformed(geometry, vertices);
    const bool is_active =
        !coppice_is_nan(vertices[1].x) && !coppice_is_nan(vertices[2].x) && !coppice_is_nan(vertices[3].x);
    return Triangle(indices, mat3(result[1], result[2], result[3]), is_active);
}

uvec2 element_address(const GeometryRecord geometry, const uint primitive)
{
    return coppice_element(coppice_add(geometry.data, uvec2(geometry.primitive_offset, 0u)), primitive,
                           geometry.stride);
}

Aabb load_input_aabb(const GeometryRecord geometry, const uint primitive)
{
    const uvec2 address = element_address(geometry, primitive);
    return Aabb(uintBitsToFloat(load_words(address)),
                uintBitsToFloat(load_words(coppice_add(address, uvec2(12u, 0u)))));
}

// The stride tells instances from pointers to them.
uvec2 instance_address(const GeometryRecord geometry, const uint primitive)
{
    uvec2 address = element_address(geometry, primitive);
    if (geometry.stride != CoppiceInstanceSize)
        address = InputPointer(address).address;
    return address;
}

CoppiceInstance load_instance(const GeometryRecord geometry, const uint primitive)
{
    return InputInstance(instance_address(geometry, primitive)).instance;
}

#endif
