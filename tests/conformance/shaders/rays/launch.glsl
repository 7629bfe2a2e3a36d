#version 460
// Each invocation adds to a word of its own.
#extension GL_EXT_ray_tracing : require

#ifdef COUNT_RGEN
layout(binding = 1) buffer Words { uint words[]; };

void main()
{
    uvec3 id = gl_LaunchIDEXT, size = gl_LaunchSizeEXT;
    atomicAdd(words[(id.z * size.y + id.y) * size.x + id.x], id.x + 3 * id.y + 5 * id.z + size.z);
}
#endif
