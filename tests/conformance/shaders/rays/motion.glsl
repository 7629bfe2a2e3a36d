#version 460
// A shader of an extension that the layer hides.
#extension GL_EXT_ray_tracing : require
#extension GL_NV_ray_tracing_motion_blur : require

#ifdef MOTION_RMISS
layout(location = 0) rayPayloadInEXT float payload;
void main() { payload = gl_CurrentRayTimeNV; }
#endif
