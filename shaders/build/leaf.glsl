// Making a leaf and its AABB from the application's data.
#ifndef LEAF_GLSL
#define LEAF_GLSL

#include "build/input.glsl"
#include "build/sectors.glsl"
#include "lib/node.glsl"

const uint GEOMETRY_OPAQUE = 1u;
const uint PAIRING_FLAGS = COPPICE_LEAF_PAIR | (0xfu << COPPICE_LEAF_TURN_SHIFT);

// Where a leaf comes from. A pair's second triangle is the next primitive. An instance has no geometry: the
// second word of its packed source is its entry into the BLAS (see COPPICE_ENTRY_LEAF).
struct LeafSource {
    uint geometry;
    uint primitive;
    uint pairing; // PAIRING_FLAGS
};

uvec2 pack_source(const LeafSource source)
{
    return uvec2(source.primitive, source.geometry | (source.pairing << 20));
}

LeafSource unpack_source(const uvec2 words)
{
    return LeafSource(words.y & 0xffffffu, words.x, (words.y >> 20) & PAIRING_FLAGS);
}

bool is_finite(const mat3 m)
{
    return coppice_is_finite(m[0]) && coppice_is_finite(m[1]) && coppice_is_finite(m[2]);
}

// A triangle that can never be hit shrinks to a point, so that its coordinates reach no AABB.
Aabb triangle_aabb(const mat3 corners)
{
    if (!is_finite(corners))
        return Aabb(vec3(0.0), vec3(0.0));
    return Aabb(clamp(min(min(corners[0], corners[1]), corners[2]), -MAX_COORDINATE, MAX_COORDINATE),
               clamp(max(max(corners[0], corners[1]), corners[2]), -MAX_COORDINATE, MAX_COORDINATE));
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

uvec3 rotate_corners(const uvec3 corners, const uint rotation)
{
    return rotation == 0u ? corners : (rotation == 1u ? corners.yzx : corners.zxy);
}

// An AABB of a BLAS, in world space. It grows by the rounding of the transform, and of having been measured from
// `origin`.
Aabb world_aabb(const CoppiceInstance instance, const Aabb aabb, const vec3 origin)
{
    const mat4x3 matrix = coppice_matrix(instance.object_to_world);
    const mat3 abs_matrix = mat3(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
    const vec3 middle = matrix * vec4(centre(aabb), 1.0), half_size = 0.5 * (aabb.high - aabb.low);
    const vec3 rounding = (abs_matrix * (abs(centre(aabb)) + half_size + abs(origin)) + abs(matrix[3])) * exp2(-21.0);
    const vec3 extent = abs_matrix * half_size + rounding;
    return Aabb(middle - extent, middle + extent);
}

Aabb world_child_aabb(const CoppiceInstance instance, const CoppiceNode node, const uint slot)
{
    return world_aabb(instance, child_aabb(node, slot), node.origin);
}

// A node's children, transformed one by one, fit a rotated instance far closer than the node's own AABB would.
Aabb world_children_aabb(const CoppiceInstance instance, const CoppiceNode node)
{
    Aabb whole = EMPTY_AABB;
    for (uint slots = occupied_slots(node); slots != 0u; slots &= slots - 1u)
        whole = aabb_union(whole, world_child_aabb(instance, node, findLSB(slots)));
    return whole;
}

Aabb world_node_aabb(const CoppiceInstance instance, const uint index)
{
    return sanitize_aabb(world_children_aabb(instance, coppice_load_node(instance.structure, index)));
}

// Where an instance is scaled along an oblique direction the products nearly cancel, so their roundings count.
mat3 cofactors_of(mat3 rows)
{
    mat3 cofactors = mat3(0.0);
    [[dont_unroll]] for (uint row = 0u; row < 3u; row++) {
        vec3 a = rows[1], b = rows[2], normal;
        [[unroll]] for (uint i = 0u; i < 3u; i++) {
            precise float minor =
                coppice_cross(a.yz, b.yz) + (coppice_product_error(a.y, b.z) - coppice_product_error(a.z, b.y));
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
    // Scaled to about 1 first, so that the determinant neither overflows nor underflows.
    mat3 rows = mat3(instance.object_to_world[0].xyz, instance.object_to_world[1].xyz, instance.object_to_world[2].xyz);
    const float scale =
        coppice_normalizer(coppice_max3(max(max(abs(rows[0]), abs(rows[1])), abs(rows[2])))) * exp2(-30.0);
    rows *= scale;
    // A determinant within two units in the last place of the terms that it sums is only their rounding.
    const mat3 cofactors = cofactors_of(rows);
    const float det = dot(rows[0], cofactors[0]);
    const vec3 terms = vec3(dot(abs(rows[0]), abs(cofactors[0])), dot(abs(rows[1]), abs(cofactors[1])),
                            dot(abs(rows[2]), abs(cofactors[2])));
    const bool invertible = abs(det) > coppice_max3(terms) * exp2(-22.0);
    rows = transpose(cofactors) * (1.0 / det) * scale;
    const vec3 shift =
        -vec3(instance.object_to_world[0].w, instance.object_to_world[1].w, instance.object_to_world[2].w) * rows;
    world_to_object = mat3x4(vec4(rows[0], shift.x), vec4(rows[1], shift.y), vec4(rows[2], shift.z));
    return invertible && is_finite(rows) && coppice_is_finite(shift);
}

// Where an instance lies, even if it is hidden. `filled` says whether its BLAS has anything to hit.
Aabb instance_aabb(const CoppiceInstance instance, out bool filled)
{
    const bool is_active = instance.structure != uvec2(0u);
    const uvec2 blas = is_active ? instance.structure : build.destination;
    const uint flags = CoppiceHeaderAt(blas).header.build_flags;
    const CoppiceNode root = coppice_load_node(blas, 0u);
    filled = is_active && occupied_slots(root) != 0u && root.origin != UNREACHABLE_POINT;

    // An update may move a BLAS's primitives anywhere within its bounds while the TLAS stays as it is.
    const bool updatable = (flags & BUILD_ALLOW_UPDATE) != 0u;
    const Aabb aabb = world_children_aabb(instance, updatable ? with_single_child(root) : root);
    const vec3 position = coppice_matrix(instance.object_to_world)[3];
    return sanitize_aabb(filled ? aabb : Aabb(position, position));
}

// A quick test that most transforms pass, so far within the limits of invert_transform that no rounding matters.
bool is_clearly_invertible(const CoppiceInstance instance)
{
    const mat4x3 matrix = coppice_matrix(instance.object_to_world);
    const float size = coppice_max3(max(max(abs(matrix[0]), abs(matrix[1])), abs(matrix[2])));
    return is_finite(mat3(matrix)) && coppice_is_finite(matrix[3]) && size > exp2(-30.0) && size < exp2(30.0) &&
           coppice_max3(abs(matrix[3])) < exp2(60.0) &&
           abs(determinant(mat3(matrix))) > size * size * size * exp2(-14.0);
}

// Returns whether any ray can see the instance.
bool classify_instance(const CoppiceInstance instance, out Aabb aabb)
{
    bool invertible = true;
    mat3x4 world_to_object;
    if (!is_clearly_invertible(instance))
        invertible = invert_transform(instance, world_to_object);
    const bool has_mask = (instance.custom_index_and_mask >> 24) != 0u;
    bool filled;
    aabb = instance_aabb(instance, filled);
    return invertible && has_mask && filled;
}

// `aabb` is where rays can hit the instance.
CoppiceLeaf instance_leaf(const CoppiceInstance instance, const uint index, const uint entry, out Aabb aabb)
{
    mat3x4 world_to_object;
    const bool enterable = invert_transform(instance, world_to_object) && instance.structure != uvec2(0u);
    const uint mask = enterable ? instance.custom_index_and_mask & 0xff000000u : 0u;
    bool filled;
    aabb = instance_aabb(instance, filled);
    aabb = (filled && mask != 0u) ? aabb : EMPTY_AABB;
    return CoppiceLeaf(vec4[](world_to_object[0], world_to_object[1], world_to_object[2]), instance.structure.x,
                       instance.structure.y, index | mask,
                       ((instance.binding_offset_and_flags >> 24) & 0xfu) | (entry << 4));
}

// An update may be given the first of a pair without the second.
bool has_second(const GeometryRecord geometry, const LeafSource source)
{
    return (source.pairing & COPPICE_LEAF_PAIR) != 0u && source.primitive + 1u < geometry.primitive_count;
}

// The leaf's triangles, their corners in stored order. Without a second, it is the first with its winding reversed.
void load_pair(const GeometryRecord geometry, const LeafSource source, out mat3 first, out mat3 second)
{
    uvec3 own, next;
    load_index_pair(geometry, source.primitive, has_second(geometry, source), own, next);
    const uvec4 indices = uvec4(rotate_corners(own, coppice_corner_rotation(source.pairing, false)),
                                rotate_corners(next, coppice_corner_rotation(source.pairing, true)).x);
    const mat4x3 vertices = transformed(geometry, load_vertices(geometry, indices, 4u));
    first = mat3(vertices);
    second = mat3(vertices[3], vertices[2], vertices[1]);
}

CoppiceLeaf primitive_leaf(const GeometryRecord geometry, const LeafSource source, out Aabb aabb)
{
    uint flags = source.pairing | ((geometry.flags & GEOMETRY_OPAQUE) != 0u ? COPPICE_LEAF_OPAQUE : 0u);
    mat4x3 vertices = mat4x3(0.0);
    uint second_primitive = 0u;
    if (build.geometry_type == COPPICE_BOXES) {
        aabb = load_input_aabb(geometry, source.primitive);
        vertices[0] = aabb.low;
        vertices[1] = aabb.high;
        flags |= COPPICE_LEAF_BOX;
        aabb = sanitize_aabb(aabb);
    } else {
        const bool paired = has_second(geometry, source);
        second_primitive = source.primitive + uint((flags & COPPICE_LEAF_PAIR) != 0u);
        mat3 first, second;
        load_pair(geometry, source, first, second);
        vertices = mat4x3(first[0], first[1], first[2], second[0]);
        flags |=
            (can_be_hit(first) ? COPPICE_LEAF_FIRST : 0u) | ((paired && can_be_hit(second)) ? COPPICE_LEAF_SECOND : 0u);
        aabb = aabb_union(triangle_aabb(first), triangle_aabb(second));
    }
    const mat3x4 axes = transpose(vertices);
    return CoppiceLeaf(vec4[](axes[0], axes[1], axes[2]), flags, source.geometry, source.primitive, second_primitive);
}

// `aabb` is that of all that the leaf holds.
CoppiceLeaf make_leaf(const GeometryRecord geometry, const LeafSource source, out Aabb aabb)
{
    return build.geometry_type == COPPICE_INSTANCES
               ? instance_leaf(load_instance(geometry, source.primitive), source.primitive, pack_source(source).y, aabb)
               : primitive_leaf(geometry, source, aabb);
}

// By every lane that keeps_looping. One with no leaf gives NONE for the block.
void store_leaf(const uint block, const CoppiceLeaf leaf)
{
    const uvec4 quads[4] =
        uvec4[](floatBitsToUint(leaf.axes[0]), floatBitsToUint(leaf.axes[1]), floatBitsToUint(leaf.axes[2]),
                uvec4(leaf.flags, leaf.geometry, leaf.first_primitive, leaf.second_primitive));
    if (!SERIAL_MEMORY) {
        const uint sector = block != NONE ? 2u * block : NONE;
        store_sector(build.destination, sector, quads[0], quads[1]);
        store_sector(coppice_add(build.destination, uvec2(32u, 0u)), sector, quads[2], quads[3]);
    } else if (block != NONE) {
        CoppiceLeafAt at = CoppiceLeafAt(coppice_block(build.destination, block));
        [[unroll]] for (uint i = 0u; i < 4u; i++)
            at.words[i] = quads[i];
    }
}

#endif
