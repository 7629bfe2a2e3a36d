// Making a leaf and its box from the application's data.
#ifndef LEAF_GLSL
#define LEAF_GLSL

#include "build/input.glsl"
#include "lib/node.glsl"

const uint GEOMETRY_OPAQUE = 1u;
const uint PAIRING_FLAGS = COPPICE_LEAF_PAIR | 0xfu << COPPICE_LEAF_TURN_SHIFT;

// Where a leaf comes from. A pair's second triangle is the next primitive.
struct Source {
    uint geometry;
    uint primitive;
    uint pairing; // PAIRING_FLAGS
};

uvec2 pack_source(const Source source)
{
    return uvec2(source.primitive, source.geometry | source.pairing << 20);
}

Source unpack_source(const uvec2 words)
{
    return Source(words.y & 0xffffffu, words.x, words.y >> 20 & PAIRING_FLAGS);
}

bool is_finite(const mat3 m)
{
    return coppice_is_finite(m[0]) && coppice_is_finite(m[1]) && coppice_is_finite(m[2]);
}

// A triangle that can never be hit shrinks to a point, so that it spoils no box.
Box triangle_box(const mat3 corners)
{
    if (!is_finite(corners))
        return Box(vec3(0.0), vec3(0.0));
    return Box(clamp(min(min(corners[0], corners[1]), corners[2]), -FARTHEST, FARTHEST),
               clamp(max(max(corners[0], corners[1]), corners[2]), -FARTHEST, FARTHEST));
}

bool can_be_hit(const mat3 corners)
{
    precise vec3 a = corners[1] - corners[0], b = corners[2] - corners[0];
    if (!is_finite(corners))
        return false;
    if (coppice_max3(abs(vec3(coppice_cross(a.xy, b.xy), coppice_cross(a.yz, b.yz), coppice_cross(a.zx, b.zx)))) > 0.0)
        return true;
    a *= coppice_normalizer(coppice_max3(abs(a)));
    b *= coppice_normalizer(coppice_max3(abs(b)));
    return coppice_exact_cross(a.xy, b.xy) != 0.0 || coppice_exact_cross(a.yz, b.yz) != 0.0 ||
           coppice_exact_cross(a.zx, b.zx) != 0.0;
}

mat3 turned(const mat3 m, const uint turn)
{
    return turn == 0u ? m : turn == 1u ? mat3(m[1], m[2], m[0]) : mat3(m[2], m[0], m[1]);
}

// The root's children, moved one by one, fit a turned instance far closer than its whole box would.
Box instance_box(const CoppiceInstance instance)
{
    const mat4x3 matrix = transpose(mat3x4(instance.object_to_world[0], instance.object_to_world[1], instance.object_to_world[2]));
    const mat3 spread = mat3(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
    const CoppiceNode root = coppice_load_node(instance.structure != uvec2(0u) ? instance.structure : build.destination, 0u);
    const uint slots = instance.structure != uvec2(0u) ? occupied_slots(root) : 0u;

    Box whole = slots != 0u ? EMPTY_BOX : Box(matrix[3], matrix[3]);
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        const Box box = child_box(root, slot);
        const vec3 middle = matrix * vec4(centre(box), 1.0), half_size = 0.5 * (box.high - box.low);
        const vec3 rounding = (spread * (abs(centre(box)) + half_size + abs(root.origin)) + abs(matrix[3])) * exp2(-21.0);
        const vec3 reach = spread * half_size + rounding;
        if ((slots >> slot & 1u) != 0u)
            whole = unite(whole, Box(middle - reach, middle + reach));
    }
    return tame(whole);
}

void store_instance_leaf(CoppiceLeafAt at, const CoppiceInstance instance, const uint index)
{
    // Scaled to about 1 first, lest the determinant overflow or vanish.
    mat3 rows = mat3(instance.object_to_world[0].xyz, instance.object_to_world[1].xyz, instance.object_to_world[2].xyz);
    const float scale = coppice_normalizer(coppice_max3(max(max(abs(rows[0]), abs(rows[1])), abs(rows[2])))) * exp2(-30.0);
    rows = inverse(rows * scale) * scale;
    const vec3 shift = -vec3(instance.object_to_world[0].w, instance.object_to_world[1].w, instance.object_to_world[2].w) * rows;
    [[unroll]] for (uint i = 0u; i < 3u; i++)
        at.words[i] = floatBitsToUint(vec4(rows[i], shift[i]));

    const bool visible = instance.structure != uvec2(0u) && is_finite(rows) && coppice_is_finite(shift);
    const uint mask = visible ? instance.custom_index_and_mask & 0xff000000u : 0u;
    at.words[3] = uvec4(instance.structure, index | mask, instance.binding_offset_and_flags >> 24 & 0xfu);
}

// Stores a leaf in the destination, and returns its box.
Box store_leaf(const uint block, const Source source)
{
    const GeometryRecord geometry = GEOMETRY(source.geometry);
    CoppiceLeafAt at = CoppiceLeafAt(coppice_block(build.destination, block));
    if (build.geometry_type == COPPICE_INSTANCES) {
        const CoppiceInstance instance = load_instance(geometry, source.primitive);
        store_instance_leaf(at, instance, source.primitive);
        return instance_box(instance);
    }

    uint flags = source.pairing | ((geometry.flags & GEOMETRY_OPAQUE) != 0u ? COPPICE_LEAF_OPAQUE : 0u);
    mat4x3 vertices = mat4x3(0.0);
    uint second_primitive = 0u;
    Box box;
    if (build.geometry_type == COPPICE_BOXES) {
        box = load_input_box(geometry, source.primitive);
        vertices[0] = box.low;
        vertices[1] = box.high;
        flags |= COPPICE_LEAF_BOX;
        box = tame(box);
    } else {
        const bool paired = (flags & COPPICE_LEAF_PAIR) != 0u;
        second_primitive = source.primitive + uint(paired);
        const mat3 first = turned(load_triangle(geometry, source.primitive).corners, coppice_turn(flags, false));
        const mat3 second = turned(load_triangle(geometry, second_primitive).corners, coppice_turn(flags, true));
        vertices = mat4x3(first[0], first[1], first[2], second[0]);
        flags |= (can_be_hit(first) ? COPPICE_LEAF_FIRST : 0u) | (paired && can_be_hit(second) ? COPPICE_LEAF_SECOND : 0u);
        box = unite(triangle_box(first), triangle_box(second));
    }

    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        at.words[axis] = floatBitsToUint(transpose(vertices)[axis]);
    at.words[3] = uvec4(flags, source.geometry, source.primitive, second_primitive);
    return box;
}

#endif
