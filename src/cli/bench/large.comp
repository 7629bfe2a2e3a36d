// An application's large shader, to time lowering: some 200 KB of arithmetic, with a ray query now and then.
#version 460
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Points { vec3 points[]; };

#define TIMES_8(code) code code code code code code code code

#define SHADE \
    if (dot(point, direction) > 0.5) \
        direction = normalize(cross(direction, point) + 0.25 * direction); \
    point += direction;
#define BOUNCE \
    rayQueryInitializeEXT(query, scene, 0, 0xff, point, 0.001, direction, 100.0); \
    while (rayQueryProceedEXT(query)) \
        rayQueryConfirmIntersectionEXT(query); \
    point += rayQueryGetIntersectionTEXT(query, true) * direction; \
    TIMES_8(SHADE) TIMES_8(SHADE) TIMES_8(SHADE)

void main()
{
    vec3 point = points[gl_GlobalInvocationID.x], direction = vec3(0, 0, 1);
    rayQueryEXT query;
    TIMES_8(BOUNCE) TIMES_8(BOUNCE) TIMES_8(BOUNCE)
    points[gl_GlobalInvocationID.x] = point;
}
