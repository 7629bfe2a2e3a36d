// Making a leaf and its box from the application's data.
#ifndef LEAF_GLSL
#define LEAF_GLSL

#include "build/input.glsl"
#include "lib/node.glsl"

const uint GEOMETRY_OPAQUE = 1u;
const uint PAIRING_FLAGS = COPPICE_LEAF_PAIR | 0xfu << COPPICE_LEAF_TURN_SHIFT;

// Where a leaf comes from. A pair's second triangle is the next primitive. An instance has no geometry: the
// second word of its packed source is its entry.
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

uvec3 turned(const uvec3 corners, const uint turn)
{
    return turn == 0u ? corners : turn == 1u ? corners.yzx : corners.zxy;
}

// A bottom level's box, in the world. It grows by the rounding of the turn, and of having been measured from `origin`.
Box instanced_box(const CoppiceInstance instance, const Box box, const vec3 origin)
{
    const mat4x3 matrix = coppice_matrix(instance.object_to_world);
    const mat3 spread = mat3(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
    const vec3 middle = matrix * vec4(centre(box), 1.0), half_size = 0.5 * (box.high - box.low);
    const vec3 rounding = (spread * (abs(centre(box)) + half_size + abs(origin)) + abs(matrix[3])) * exp2(-21.0);
    const vec3 reach = spread * half_size + rounding;
    return Box(middle - reach, middle + reach);
}

Box instanced_child_box(const CoppiceInstance instance, const CoppiceNode node, const uint slot)
{
    return instanced_box(instance, child_box(node, slot), node.origin);
}

// A node's children, moved one by one, fit a turned instance far closer than the node's own box would.
Box instanced_node_box(const CoppiceInstance instance, const uint index)
{
    const bool is_active = instance.structure != uvec2(0u);
    const CoppiceNode node = coppice_load_node(is_active ? instance.structure : build.destination, index);
    const uint slots = is_active ? occupied_slots(node) : 0u;
    const vec3 position = coppice_matrix(instance.object_to_world)[3];

    Box whole = slots != 0u ? EMPTY_BOX : Box(position, position);
    [[unroll]] for (uint slot = 0u; slot < COPPICE_WIDTH; slot++) {
        if ((slots >> slot & 1u) != 0u)
            whole = unite(whole, instanced_child_box(instance, node, slot));
    }
    return tame(whole);
}

// An update may move a BLAS's primitives anywhere within its bounds while the TLAS stays as it is.
Box instance_box(const CoppiceInstance instance)
{
    const uvec2 blas = instance.structure != uvec2(0u) ? instance.structure : build.destination;
    const CoppiceNode root = coppice_load_node(blas, 0u);
    const bool updatable = (CoppiceHeaderAt(blas).header.build_flags & BUILD_ALLOW_UPDATE) != 0u;
    if (instance.structure != uvec2(0u) && occupied_slots(root) != 0u && updatable)
        return tame(instanced_box(instance, node_box(root), root.origin));
    return instanced_node_box(instance, 0u);
}

void store_instance_leaf(CoppiceLeafAt at, const CoppiceInstance instance, const uint index, const uint entry)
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
    at.words[3] = uvec4(instance.structure, index | mask, instance.binding_offset_and_flags >> 24 & 0xfu | entry << 4);
}

// The leaf's triangles, their corners in stored order. Without a second, it is the first from behind.
void load_pair(const GeometryRecord geometry, const Source source, out mat3 first, out mat3 second)
{
    const bool paired = (source.pairing & COPPICE_LEAF_PAIR) != 0u;
    const uvec3 own = load_indices(geometry, source.primitive), next = load_indices(geometry, source.primitive + uint(paired));
    const uvec4 indices = uvec4(turned(own, coppice_turn(source.pairing, false)), turned(next, coppice_turn(source.pairing, true)).x);
    const mat4x3 vertices = transformed(geometry, load_vertices(geometry, indices));
    first = mat3(vertices);
    second = mat3(vertices[3], vertices[2], vertices[1]);
}

// Stores a leaf in the destination, and returns the box of all that it holds.
Box store_leaf(const uint block, const Source source)
{
    const GeometryRecord geometry = GEOMETRY(build.geometry_type == COPPICE_INSTANCES ? 0u : source.geometry);
    CoppiceLeafAt at = CoppiceLeafAt(coppice_block(build.destination, block));
    if (build.geometry_type == COPPICE_INSTANCES) {
        const CoppiceInstance instance = load_instance(geometry, source.primitive);
        store_instance_leaf(at, instance, source.primitive, pack_source(source).y);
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
        mat3 first, second;
        load_pair(geometry, source, first, second);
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
