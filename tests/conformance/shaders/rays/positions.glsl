#version 460
// Logs the vertices of the triangle that was hit.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_spirv_intrinsics : require
#include "common.glsl"

#if defined(POSITIONS_RAHIT) || defined(POSITIONS_RCHIT)
// The built-in HitTriangleVertexPositionsKHR, by number for compilers that predate it.
spirv_decorate(extensions = ["SPV_KHR_ray_tracing_position_fetch"], capabilities = [5336], 11, 5335)
spirv_storage_class(1) vec3 positions[3];
layout(location = 0) rayPayloadInEXT uint payload;

void main()
{
    for (uint i = 0; i < 3; i++)
        put(positions[i]);
}
#endif
