// A query's ray and its committed hit as the first words of a hit object.
#ifndef COPPICE_QUERY_QUADS_GLSL
#define COPPICE_QUERY_QUADS_GLSL

#include "trace/query.glsl"

uvec4 coppice_query_quad(const uint q, const uint index)
{
    const CoppiceHit hit = coppice_committed(q);
    if (index == 0u)
        return floatBitsToUint(vec4(coppice_query_world_origin(q), coppice_query_tmin(q)));
    if (index == 1u)
        return floatBitsToUint(vec4(coppice_query_world_direction(q), hit.t));
    if (index == 2u)
        return uvec4(coppice_tlas(q), coppice_query_flags(q), coppice_stacks[q][COPPICE_DEPTH_AND_MASK].y);
    if (index == 3u)
        return uvec4(hit.bits, hit.primitive, hit.geometry, hit.instance_block);
    return uvec4(floatBitsToUint(hit.weights), hit.leaf_block, 0u);
}

#endif
