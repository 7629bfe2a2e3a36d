// Making a leaf and its box from the application's data.
#ifndef LEAF_GLSL
#define LEAF_GLSL

#include "build/input.glsl"
#include "lib/node.glsl"

const uint GEOMETRY_OPAQUE = 1u;
const uint PAIRING_FLAGS = COPPICE_LEAF_PAIR | (0xfu << COPPICE_LEAF_TURN_SHIFT);

// Where a leaf comes from. A pair's second triangle is the next primitive. An instance has no geometry: the
// second word of its packed source is its entry.
struct Source {
    uint geometry;
    uint primitive;
    uint pairing; // PAIRING_FLAGS
};

uvec2 pack_source(const Source source)
{
    return uvec2(source.primitive, source.geometry | (source.pairing << 20));
}

Source unpack_source(const uvec2 words)
{
    return Source(words.y & 0xffffffu, words.x, (words.y >> 20) & PAIRING_FLAGS);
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
    return turn == 0u ? corners : (turn == 1u ? corners.yzx : corners.zxy);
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
Box instanced_children_box(const CoppiceInstance instance, const CoppiceNode node)
{
    Box whole = EMPTY_BOX;
    for (uint slots = occupied_slots(node); slots != 0u; slots &= slots - 1u)
        whole = unite(whole, instanced_child_box(instance, node, findLSB(slots)));
    return whole;
}

Box instanced_node_box(const CoppiceInstance instance, const uint index)
{
    return tame(instanced_children_box(instance, coppice_load_node(instance.structure, index)));
}

// Where an instance is stretched aslant the products nearly cancel, so their roundings count.
mat3 cofactors_of(mat3 rows)
{
    mat3 cofactors = mat3(0.0);
    [[dont_unroll]] for (uint row = 0u; row < 3u; row++) {
        vec3 a = rows[1], b = rows[2], normal;
        [[unroll]] for (uint i = 0u; i < 3u; i++) {
            precise float minor = coppice_cross(a.yz, b.yz) + (coppice_product_error(a.y, b.z) - coppice_product_error(a.z, b.y));
            normal[i] = minor;
            a = a.yzx;
            b = b.yzx;
        }
        cofactors = mat3(cofactors[1], cofactors[2], normal);
        rows = mat3(rows[1], rows[2], rows[0]);
    }
    return cofactors;
}

// Returns whether the transform has an inverse.
bool invert_transform(const CoppiceInstance instance, out mat3x4 world_to_object)
{
    // Scaled to about 1 first, lest the determinant overflow or vanish.
    mat3 rows = mat3(instance.object_to_world[0].xyz, instance.object_to_world[1].xyz, instance.object_to_world[2].xyz);
    const float scale = coppice_normalizer(coppice_max3(max(max(abs(rows[0]), abs(rows[1])), abs(rows[2])))) * exp2(-30.0);
    rows *= scale;
    // A determinant within two units in the last place of the terms that it sums is only their rounding.
    const mat3 cofactors = cofactors_of(rows);
    const float volume = dot(rows[0], cofactors[0]);
    const vec3 terms = vec3(dot(abs(rows[0]), abs(cofactors[0])), dot(abs(rows[1]), abs(cofactors[1])), dot(abs(rows[2]), abs(cofactors[2])));
    const bool regular = abs(volume) > coppice_max3(terms) * exp2(-22.0);
    rows = transpose(cofactors) * (1.0 / volume) * scale;
    const vec3 shift = -vec3(instance.object_to_world[0].w, instance.object_to_world[1].w, instance.object_to_world[2].w) * rows;
    world_to_object = mat3x4(vec4(rows[0], shift.x), vec4(rows[1], shift.y), vec4(rows[2], shift.z));
    return regular && is_finite(rows) && coppice_is_finite(shift);
}

// Where an instance lies, even if it is hidden. `filled` says whether its BLAS has anything to hit.
Box instance_box(const CoppiceInstance instance, out bool filled)
{
    const bool is_active = instance.structure != uvec2(0u);
    const uvec2 blas = is_active ? instance.structure : build.destination;
    const uint flags = CoppiceHeaderAt(blas).header.build_flags;
    const CoppiceNode root = coppice_load_node(blas, 0u);
    filled = is_active && occupied_slots(root) != 0u && root.origin != NOWHERE;

    // An update may move a BLAS's primitives anywhere within its bounds while the TLAS stays as it is.
    const bool updatable = (flags & BUILD_ALLOW_UPDATE) != 0u;
    const Box box = instanced_children_box(instance, updatable ? as_one_child(root) : root);
    const vec3 position = coppice_matrix(instance.object_to_world)[3];
    return tame(filled ? box : Box(position, position));
}

// Returns whether any ray can see the instance.
bool place_instance(const CoppiceInstance instance, out Box box)
{
    mat3x4 world_to_object;
    const bool invertible = invert_transform(instance, world_to_object), has_mask = (instance.custom_index_and_mask >> 24) != 0u;
    bool filled;
    box = instance_box(instance, filled);
    return invertible && has_mask && filled;
}

// `box` is where rays can hit the instance.
CoppiceLeaf instance_leaf(const CoppiceInstance instance, const uint index, const uint entry, out Box box)
{
    mat3x4 world_to_object;
    const bool enterable = invert_transform(instance, world_to_object) && instance.structure != uvec2(0u);
    const uint mask = enterable ? instance.custom_index_and_mask & 0xff000000u : 0u;
    bool filled;
    box = instance_box(instance, filled);
    box = (filled && mask != 0u) ? box : EMPTY_BOX;
    return CoppiceLeaf(vec4[](world_to_object[0], world_to_object[1], world_to_object[2]), instance.structure.x,
                       instance.structure.y, index | mask, ((instance.binding_offset_and_flags >> 24) & 0xfu) | (entry << 4));
}

// An update may be given the first of a pair without the second.
bool has_second(const GeometryRecord geometry, const Source source)
{
    return (source.pairing & COPPICE_LEAF_PAIR) != 0u && source.primitive + 1u < geometry.primitive_count;
}

// The leaf's triangles, their corners in stored order. Without a second, it is the first from behind.
void load_pair(const GeometryRecord geometry, const Source source, out mat3 first, out mat3 second)
{
    uvec3 own, next;
    load_index_pair(geometry, source.primitive, has_second(geometry, source), own, next);
    const uvec4 indices = uvec4(turned(own, coppice_turn(source.pairing, false)), turned(next, coppice_turn(source.pairing, true)).x);
    const mat4x3 vertices = transformed(geometry, load_vertices(geometry, indices, 4u));
    first = mat3(vertices);
    second = mat3(vertices[3], vertices[2], vertices[1]);
}

CoppiceLeaf primitive_leaf(const GeometryRecord geometry, const Source source, out Box box)
{
    uint flags = source.pairing | ((geometry.flags & GEOMETRY_OPAQUE) != 0u ? COPPICE_LEAF_OPAQUE : 0u);
    mat4x3 vertices = mat4x3(0.0);
    uint second_primitive = 0u;
    if (build.geometry_type == COPPICE_BOXES) {
        box = load_input_box(geometry, source.primitive);
        vertices[0] = box.low;
        vertices[1] = box.high;
        flags |= COPPICE_LEAF_BOX;
        box = tame(box);
    } else {
        const bool paired = has_second(geometry, source);
        second_primitive = source.primitive + uint((flags & COPPICE_LEAF_PAIR) != 0u);
        mat3 first, second;
        load_pair(geometry, source, first, second);
        vertices = mat4x3(first[0], first[1], first[2], second[0]);
        flags |= (can_be_hit(first) ? COPPICE_LEAF_FIRST : 0u) | ((paired && can_be_hit(second)) ? COPPICE_LEAF_SECOND : 0u);
        box = unite(triangle_box(first), triangle_box(second));
    }
    const mat3x4 axes = transpose(vertices);
    return CoppiceLeaf(vec4[](axes[0], axes[1], axes[2]), flags, source.geometry, source.primitive, second_primitive);
}

// Stores a leaf in the destination, and returns the box of all that it holds.
Box store_leaf(const uint block, const Source source)
{
    const GeometryRecord geometry = GEOMETRY(build.geometry_type == COPPICE_INSTANCES ? 0u : source.geometry);
    Box box;
    const CoppiceLeaf leaf = build.geometry_type == COPPICE_INSTANCES
                                 ? instance_leaf(load_instance(geometry, source.primitive), source.primitive, pack_source(source).y, box)
                                 : primitive_leaf(geometry, source, box);
    CoppiceLeafAt at = CoppiceLeafAt(coppice_block(build.destination, block));
    [[unroll]] for (uint axis = 0u; axis < 3u; axis++)
        at.words[axis] = floatBitsToUint(leaf.axes[axis]);
    at.words[3] = uvec4(leaf.flags, leaf.geometry, leaf.first_primitive, leaf.second_primitive);
    return box;
}

#endif
