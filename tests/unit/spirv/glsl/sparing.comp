// Shaders that use little of ray queries, or nothing.
#version 460
#ifndef NOTHING
#extension GL_EXT_ray_query : require
#endif

#if defined(STRUCTURE) || defined(ONE_GETTER)
layout(binding = 0) uniform accelerationStructureEXT scene;
#endif
layout(binding = 1) buffer Data {
    float t;
};

#if defined(SHARED_SLOT)
float read(rayQueryEXT query) { return rayQueryGetRayTMinEXT(query); }
#endif

void main()
{
#if defined(ONE_GETTER)
    rayQueryEXT queries[4];
    t = rayQueryGetRayTMinEXT(queries[3]);
#elif defined(SHARED_SLOT)
    rayQueryEXT query;
    t = read(query);
#endif
    t += 1.0;
}
