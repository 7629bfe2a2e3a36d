// Every instruction of a ray query, for whichever stage this is compiled as.
#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require
#if defined(STAGE_task) || defined(STAGE_mesh)
#extension GL_EXT_mesh_shader : require
#endif

layout(primitive_culling);

#if defined(STAGE_tesc)
layout(vertices = 3) out;
#elif defined(STAGE_tese)
layout(triangles) in;
#elif defined(STAGE_geom)
layout(points) in;
layout(points, max_vertices = 1) out;
#elif defined(STAGE_mesh)
layout(points, max_vertices = 1, max_primitives = 1) out;
#endif

#ifdef MEMORY_MODEL
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#endif

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) coherent buffer Data {
    uint flags;
    vec3 sum;
};

#define INTERSECTION(query, committed)                                                                       \
    (vec3(rayQueryGetIntersectionTypeEXT(query, committed), rayQueryGetIntersectionTEXT(query, committed),   \
          rayQueryGetIntersectionInstanceCustomIndexEXT(query, committed)) +                                 \
     vec3(rayQueryGetIntersectionInstanceIdEXT(query, committed),                                            \
          rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, committed),                \
          rayQueryGetIntersectionGeometryIndexEXT(query, committed)) +                                       \
     vec3(rayQueryGetIntersectionBarycentricsEXT(query, committed),                                          \
          rayQueryGetIntersectionPrimitiveIndexEXT(query, committed)) +                                      \
     float(rayQueryGetIntersectionFrontFaceEXT(query, committed)) +                                          \
     rayQueryGetIntersectionObjectRayOriginEXT(query, committed) +                                           \
     rayQueryGetIntersectionObjectRayDirectionEXT(query, committed) +                                        \
     rayQueryGetIntersectionObjectToWorldEXT(query, committed)[3] +                                          \
     rayQueryGetIntersectionWorldToObjectEXT(query, committed)[3])

void main()
{
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, flags | gl_RayFlagsSkipTrianglesEXT, 0xff, sum, 0.0, vec3(1.0), 9.0);
    while (rayQueryProceedEXT(query)) {
        sum += INTERSECTION(query, false);
        if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(query))
            rayQueryGenerateIntersectionEXT(query, 1.0);
        else if (sum.x > 0.0)
            rayQueryConfirmIntersectionEXT(query);
        else
            rayQueryTerminateEXT(query);
    }
    sum += INTERSECTION(query, true) + rayQueryGetWorldRayOriginEXT(query) +
           rayQueryGetWorldRayDirectionEXT(query) + rayQueryGetRayTMinEXT(query) + rayQueryGetRayFlagsEXT(query);
#ifdef STAGE_task
    EmitMeshTasksEXT(1, 1, 1);
#endif
}
