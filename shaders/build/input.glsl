// Reading the application's triangles, boxes and instances.
#ifndef INPUT_GLSL
#define INPUT_GLSL

#include "build/record.glsl"
#include "lib/box.glsl"
#include "lib/structure.glsl"

layout(buffer_reference, buffer_reference_align = 4) readonly buffer InputWords { uint words[3]; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer InputRows { vec4 rows[3]; };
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
        return vec3(unpackHalf2x16(raw.x | raw.y << 16), unpackHalf2x16(raw.z).x);
    const bool signed = kind == VERTEX_SNORM;
    const vec3 value = signed ? vec3(ivec3(raw << 32u - bits) >> 32u - bits) : vec3(raw);
    precise vec3 vertex = max(value / float((1u << bits - uint(signed)) - 1u), -1.0);
    return vertex;
}

vec3 load_vertex(const GeometryRecord geometry, const uvec2 vertices, const uint index)
{
    const uvec2 address = coppice_element(vertices, index, geometry.stride);
    if (geometry.vertex_format >> VERTEX_BITS_SHIFT != 32u)
        return load_narrow_vertex(address, geometry.vertex_format);
    InputWords at = InputWords(address);
    return uintBitsToFloat(uvec3(at.words[0], at.words[1], (geometry.vertex_format & VERTEX_HAS_Z) != 0u ? at.words[2] : 0u));
}

struct Triangle {
    uvec3 indices;
    mat3 corners;
    bool is_active;
};

Triangle load_triangle(const GeometryRecord geometry, const uint primitive)
{
    const bool indexed = geometry.index_size != 0u;
    const uvec2 offset = uvec2(geometry.primitive_offset, 0u);
    const uvec2 indices = coppice_element(coppice_add(geometry.indices, offset), primitive, 3u * geometry.index_size);
    const uvec2 vertices = indexed ? geometry.data : coppice_add(geometry.data, offset);

    Triangle triangle;
    if (geometry.index_size == 4u)
        triangle.indices = load_words(indices);
    else if (indexed)
        triangle.indices = uvec3(load_field(indices, 0u, 16u), load_field(indices, 1u, 16u), load_field(indices, 2u, 16u));
    else
        triangle.indices = 3u * primitive + uvec3(0u, 1u, 2u);

    triangle.is_active = true;
    [[unroll]] for (uint i = 0u; i < 3u; i++) {
        triangle.corners[i] = load_vertex(geometry, vertices, geometry.first_vertex + triangle.indices[i]);
        triangle.is_active = triangle.is_active && !coppice_is_nan(triangle.corners[i].x);
    }

    if (geometry.transform != uvec2(0u)) {
        InputRows at = InputRows(coppice_add(geometry.transform, uvec2(geometry.transform_offset, 0u)));
        const mat4x3 matrix = coppice_matrix(vec4[](at.rows[0], at.rows[1], at.rows[2]));
        // A shared vertex must come out the same for every triangle.
        [[unroll]] for (uint i = 0u; i < 3u; i++) {
            const vec3 v = triangle.corners[i];
            precise vec3 moved = matrix[0] * v.x + matrix[1] * v.y + matrix[2] * v.z + matrix[3];
            triangle.corners[i] = moved;
        }
    }
    return triangle;
}

uvec2 element_address(const GeometryRecord geometry, const uint primitive)
{
    return coppice_element(coppice_add(geometry.data, uvec2(geometry.primitive_offset, 0u)), primitive, geometry.stride);
}

Box load_input_box(const GeometryRecord geometry, const uint primitive)
{
    const uvec2 address = element_address(geometry, primitive);
    return Box(uintBitsToFloat(load_words(address)), uintBitsToFloat(load_words(coppice_add(address, uvec2(12u, 0u)))));
}

// The stride tells instances from pointers to them.
CoppiceInstance load_instance(const GeometryRecord geometry, const uint primitive)
{
    uvec2 address = element_address(geometry, primitive);
    if (geometry.stride != CoppiceInstanceSize)
        address = InputPointer(address).address;
    return InputInstance(address).instance;
}

#endif
