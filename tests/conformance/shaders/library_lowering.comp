#version 460
// Each workgroup sends a ray up the z axis: through its element of the array, or past that by the pushed address.
#extension GL_EXT_ray_query : require

layout(local_size_x = 1) in;
layout(binding = 0) uniform accelerationStructureEXT scenes[8];
layout(binding = 1) writeonly buffer Distances { float distances[]; };
layout(push_constant) uniform Constants { uvec2 address; };

void main()
{
    const uint index = gl_WorkGroupID.x;
    rayQueryEXT query;
    if (index < scenes.length())
        rayQueryInitializeEXT(query, scenes[index], gl_RayFlagsOpaqueEXT, 0xFF, vec3(0), 0.0, vec3(0, 0, 1), 100.0);
    else
        rayQueryInitializeEXT(query, accelerationStructureEXT(address), gl_RayFlagsOpaqueEXT, 0xFF, vec3(0), 0.0,
                              vec3(0, 0, 1), 100.0);
    rayQueryProceedEXT(query);
    distances[index] = rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT
                           ? -1.0 : rayQueryGetIntersectionTEXT(query, true);
}
