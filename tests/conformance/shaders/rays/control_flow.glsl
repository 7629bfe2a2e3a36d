#version 460
// Runs control_flow.h in the ray generation shader, by traces, and then in a miss shader, by callables.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#ifdef FLOW_RGEN
layout(location = 0) rayPayloadEXT uint payload;

// An odd value hits.
uint visit(uint value)
{
    payload = value;
    TRACE_UP(value % 2 == 1 ? 0 : 50, 1 + value % 2, 0);
    return payload;
}

#include "control_flow.h"

void main()
{
    every_construct(argument());
    TRACE_UP(50, 3, 0);
}
#endif

#ifdef FLOW_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
layout(location = 0) callableDataEXT uint data;

uint visit(uint value)
{
    data = value;
    executeCallableEXT(4, 0);
    return data;
}

#include "control_flow.h"

void main() { every_construct(argument() + 7); }
#endif

#if defined(VISIT_RCHIT) || defined(VISIT_RMISS) || defined(VISIT_RCALL)
#ifdef VISIT_RCALL
layout(location = 0) callableDataInEXT uint value;
#else
layout(location = 0) rayPayloadInEXT uint value;
#endif

void main()
{
    put(value);
    value = (value * 37 + 11) % 101;
}
#endif
