// The picture of trace.comp, by ordinary ray queries. Nothing here knows of Coppice.
#version 460
#extension GL_EXT_ray_query : require

layout(local_size_x = 48) in;

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) writeonly buffer Picture { uint characters[]; };

void main()
{
    const uvec2 cell = gl_GlobalInvocationID.xy;
    const vec3 origin = vec3((vec2(cell) + 0.5) / vec2(8.0, 4.0), 10.0);

    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, origin, 0.0, vec3(0.0, 0.0, -1.0), 100.0);
    while (rayQueryProceedEXT(query)) {
    }

    uint character = 0x2e; // a full stop
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT)
        character = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true) +
                    rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    characters[cell.y * gl_WorkGroupSize.x + cell.x] = character;
}
