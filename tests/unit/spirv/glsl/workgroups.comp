// A query in workgroups of several kinds.
#version 460
#extension GL_EXT_ray_query : require

#ifdef SPECIALIZED
layout(local_size_x = 8, local_size_y_id = 0) in;
#else
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
#endif
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Data {
    float t;
};

#ifdef OWN_MEMORY
shared float nearest;
#endif

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0u, 0xffu, vec3(0.0), 0.0, vec3(1.0), t);
#ifdef TWO_QUERIES
    rayQueryEXT other;
    rayQueryInitializeEXT(other, scene, 0u, 0xffu, vec3(0.0), 0.0, vec3(1.0), t);
    rayQueryProceedEXT(other);
#endif
    rayQueryProceedEXT(query);
    t = rayQueryGetIntersectionTEXT(query, true);
#if defined(OWN_INDEX)
    t += gl_LocalInvocationIndex;
#elif defined(OWN_MEMORY)
    nearest = t;
#endif
}
