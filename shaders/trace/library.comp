// The traversal as a module of functions, which the lowering splices into an application's shader.
#version 460
#extension GL_GOOGLE_include_directive : require
#ifdef COPPICE_INT64_LOADS
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#endif

layout(constant_id = 0) const uint query_count = 1u;
#define COPPICE_QUERY_COUNT query_count

#include "trace/query.glsl"

void main()
{
}
