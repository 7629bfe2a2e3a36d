#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_spirv_intrinsics : require

// OpRayQueryGetIntersectionTriangleVertexPositionsKHR, by number for compilers that predate it.
spirv_instruction(extensions = ["SPV_KHR_ray_tracing_position_fetch"], capabilities = [5391], id = 5340)
vec3[3] vertex_positions(spirv_by_reference rayQueryEXT query, uint committed);

#define FETCH_POSITIONS
#include "details.glsl"
