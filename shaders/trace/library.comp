// The traversal as a module of functions, which the lowering splices into an application's shader.
#version 460
#extension GL_GOOGLE_include_directive : require

layout(constant_id = 0) const uint query_count = 1u;
#define COPPICE_QUERY_COUNT query_count

#ifdef SHARED_STACK
#include "shared/shared_stack.h"
layout(constant_id = 1) const uint invocation_count = 1u;
#define COPPICE_SHARED_STACK_INVOCATIONS invocation_count
#define COPPICE_CONSTANT_STACK_INDICES
#endif

#include "ray_pipeline/query_quads.glsl"
#include "trace/query.glsl"

void main()
{
}
