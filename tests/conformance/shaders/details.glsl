// As query.comp, but also records the Details of each ray's first candidate and of its committed hit.
#include "query.glsl"

layout(local_size_x = 64) in;
layout(set = 0, binding = 3) writeonly buffer AllDetails { Details details[]; };
layout(set = 1, binding = 0) uniform accelerationStructureEXT scene;

Vec to_vec(vec3 v) { return Vec(v.x, v.y, v.z); }

void write_matrices(uint slot, mat4x3 object_to_world, mat4x3 world_to_object)
{
    for (int i = 0; i < 12; i++) {
        details[slot].object_to_world[i] = object_to_world[i % 4][i / 4];
        details[slot].world_to_object[i] = world_to_object[i % 4][i / 4];
    }
}

#ifdef FETCH_POSITIONS
#define WRITE_POSITIONS(query, committed, slot) { \
    const vec3 positions[3] = vertex_positions(query, uint(committed)); \
    for (int i = 0; i < 3; i++) \
        details[slot].positions[i] = to_vec(positions[i]); \
}
#else
#define WRITE_POSITIONS(query, committed, slot) {}
#endif

#define WRITE_DETAILS(query, committed, slot) { \
    details[slot].world_origin = to_vec(rayQueryGetWorldRayOriginEXT(query)); \
    details[slot].world_direction = to_vec(rayQueryGetWorldRayDirectionEXT(query)); \
    details[slot].object_origin = to_vec(rayQueryGetIntersectionObjectRayOriginEXT(query, committed)); \
    details[slot].object_direction = to_vec(rayQueryGetIntersectionObjectRayDirectionEXT(query, committed)); \
    details[slot].t_min = rayQueryGetRayTMinEXT(query); \
    details[slot].flags = rayQueryGetRayFlagsEXT(query); \
    write_matrices(slot, rayQueryGetIntersectionObjectToWorldEXT(query, committed), \
                   rayQueryGetIntersectionWorldToObjectEXT(query, committed)); \
    WRITE_POSITIONS(query, committed, slot) \
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= rays.length())
        return;
    Ray ray = rays[index];
    Report report = empty_report();
    rayQueryEXT query;
    start(query, scene, ray);
    while (rayQueryProceedEXT(query)) {
        if (report.candidate_count == 0)
            WRITE_DETAILS(query, false, 2 * index)
        consider(query, ray, report);
    }
    // Even after a miss, when the values are undefined.
    WRITE_DETAILS(query, true, 2 * index + 1)
    finish(query, index, report);
}
