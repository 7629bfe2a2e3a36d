// A hit that OpHitObjectRecordHitNV has made up from indices. No traversal has found its leaves, so the committed hit
// has the instance's index in place of its block.
#ifndef COPPICE_RECORDED_HIT_GLSL
#define COPPICE_RECORDED_HIT_GLSL

#include "ray_pipeline/trace.glsl"

// Among the hit's bits.
const uint HIT_RECORDED = 0x80000000u;

bool is_recorded(const bool committed)
{
    return records_hits != 0u && committed && (coppice_committed(OWN).bits & HIT_RECORDED) != 0u;
}

uint recorded_instance_id() { return coppice_committed(OWN).instance_block; }

CoppiceInstance recorded_instance()
{
    return CoppiceInstanceAt(coppice_instance_address(coppice_tlas(OWN), recorded_instance_id())).instance;
}

mat4x3 recorded_object_to_world() { return coppice_matrix(recorded_instance().object_to_world); }

mat4x3 recorded_world_to_object()
{
    const mat4x3 forward = recorded_object_to_world();
    const mat3 linear = inverse(mat3(forward));
    return mat4x3(linear[0], linear[1], linear[2], -(linear * forward[3]));
}

// A BLAS has no index of its primitives, so this searches its leaves.
vec3 recorded_vertex(const uint corner)
{
    const CoppiceHit hit = coppice_committed(OWN);
    const uvec2 blas = recorded_instance().structure;
    const uint count = blas != uvec2(0u) ? CoppiceHeaderAt(blas).header.leaf_count : 0u;
    vec3 vertex = vec3(0.0);
    for (uint i = 0u; i < count; i++) {
        const CoppiceLeaf leaf = coppice_load_leaf(blas, CoppiceHeaderAt(blas).header.first_leaf_block + i);
        const bool is_second = (leaf.flags & COPPICE_LEAF_PAIR) != 0u && leaf.second_primitive == hit.primitive;
        if (leaf.geometry == hit.geometry && (leaf.first_primitive == hit.primitive || is_second)) {
            vertex = coppice_corner(leaf, is_second, corner);
            break;
        }
    }
    return vertex;
}

#endif
