#version 460
// Each stage logs every built-in that it has.
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_cull_mask : require
#include "common.glsl"

void put_launch()
{
    put(gl_LaunchIDEXT);
    put(gl_LaunchSizeEXT);
}

#if !defined(BUILT_INS_RGEN) && !defined(BUILT_INS_RCALL)
void put_ray()
{
    put_launch();
    put(gl_WorldRayOriginEXT);
    put(gl_WorldRayDirectionEXT);
    put(gl_RayTminEXT);
    put(gl_RayTmaxEXT);
    put(gl_IncomingRayFlagsEXT);
    put(gl_CullMaskEXT);
}
#endif

#if defined(BUILT_INS_RINT) || defined(BUILT_INS_RAHIT) || defined(BUILT_INS_RCHIT)
void put_primitive()
{
    put_ray();
    put(gl_InstanceID);
    put(gl_InstanceCustomIndexEXT);
    put(gl_GeometryIndexEXT);
    put(gl_PrimitiveID);
    put(gl_ObjectRayOriginEXT);
    put(gl_ObjectRayDirectionEXT);
    for (int column = 0; column < 4; column++)
        put(gl_ObjectToWorldEXT[column]);
    // The inverse is checked by what it does.
    put(gl_WorldToObjectEXT * vec4(gl_WorldRayOriginEXT, 1));
    put(vec4(gl_WorldRayDirectionEXT, 0) * gl_WorldToObject3x4EXT);
}
hitAttributeEXT vec2 attributes;
#endif

#if defined(BUILT_INS_RAHIT) || defined(BUILT_INS_RCHIT)
layout(location = 0) rayPayloadInEXT uint payload;

void put_hit()
{
    put_primitive();
    put(gl_HitKindEXT);
    put(vec3(attributes, gl_RayTmaxEXT));
}
#endif

#ifdef BUILT_INS_RGEN
layout(location = 0) rayPayloadEXT uint payload;
layout(location = 1) callableDataEXT uint data;

void main()
{
    put_launch();
    TRACE(0)
    executeCallableEXT(argument(), 1);
}
#endif

#ifdef BUILT_INS_RMISS
layout(location = 0) rayPayloadInEXT uint payload;
void main() { put_ray(); }
#endif

#ifdef BUILT_INS_RINT
void main()
{
    put_primitive();
    attributes = vec2(0.25, 0.5);
    reportIntersectionEXT(2.0, 77);
}
#endif

#ifdef BUILT_INS_RAHIT
void main() { put_hit(); }
#endif

#ifdef BUILT_INS_RCHIT
layout(push_constant) uniform Constants { bool nested_trace; };

// Its own trace hits another instance, and runs no shader.
void main()
{
    if (nested_trace)
        traceRayEXT(tlas, gl_RayFlagsOpaqueEXT | gl_RayFlagsSkipClosestHitShaderEXT, 0x80, 2, 0, 1, vec3(0, 0, -50),
                    0.0, vec3(0, 0, -1), 100.0, 0);
    put_hit();
}
#endif

#ifdef BUILT_INS_RCALL
layout(location = 1) callableDataInEXT uint data;
void main() { put_launch(); }
#endif
