// Queries and structures in arrays and as parameters, beside buffer references of the shader's own.
#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 32) in;
layout(constant_id = 0) const int count = 3;

layout(binding = 0) uniform accelerationStructureEXT pair[2];
layout(binding = 1) uniform accelerationStructureEXT bindless[];
layout(buffer_reference) buffer Distances {
    float t[];
};
layout(push_constant) uniform Push {
    uvec2 address;
    Distances distances;
};

rayQueryEXT global_queries[count];

float trace(rayQueryEXT query, accelerationStructureEXT scene)
{
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, vec3(0.0), 0.0, vec3(1.0), 9.0);
    rayQueryProceedEXT(query);
    return rayQueryGetIntersectionTEXT(query, true);
}

float trace_both(rayQueryEXT queries[2], accelerationStructureEXT scenes[2])
{
    return trace(queries[0], scenes[0]) + trace(queries[1], scenes[1]);
}

void main()
{
    uint i = gl_LocalInvocationIndex;
    rayQueryEXT grid[3][2];
    rayQueryInitializeEXT(grid[i][1], accelerationStructureEXT(address), 0, 0xff, vec3(0.0), 0.0, vec3(1.0), 9.0);
    distances.t[i] = trace(global_queries[i], bindless[nonuniformEXT(i)]) + trace_both(grid[i], pair);
}
