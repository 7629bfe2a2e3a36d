#version 460
// A shader of the extension that came before VK_KHR_ray_tracing_pipeline.
#extension GL_NV_ray_tracing : require

#ifdef NV_RMISS
layout(location = 0) rayPayloadInNV float payload;
void main() { payload = gl_RayTmaxNV; }
#endif
