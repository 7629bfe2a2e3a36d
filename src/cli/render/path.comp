// Adds one path to each pixel: sunlight and skylight on diffuse, translucent and mirroring surfaces, in haze.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require

#include "camera.glsl"

layout(binding = 0) uniform accelerationStructureEXT scene;

uint rays = 0;

struct point {
    float t;     // FAR where the ray met nothing
    vec3 normal; // on the ray's side
    vec3 colour;
    uint finish;
};

vec3 corner(Vertices vertices, uint index)
{
    return vec3(vertices.coordinates[3 * index], vertices.coordinates[3 * index + 1],
                vertices.coordinates[3 * index + 2]);
}

point nearest(vec3 origin, vec3 direction)
{
    rays++;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, origin, SURFACE_GAP, direction, FAR);
    while (rayQueryProceedEXT(query)) {
    }
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT)
        return point(FAR, -direction, vec3(0), FINISH_MATT);

    uint instance = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
    uint triangle = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    Vertices vertices = Vertices(the.surfaces.of[instance].vertices);
    Indices indices = Indices(the.surfaces.of[instance].indices);
    vec3 a = corner(vertices, indices.corners[3 * triangle]);
    vec3 b = corner(vertices, indices.corners[3 * triangle + 1]);
    vec3 c = corner(vertices, indices.corners[3 * triangle + 2]);
    vec3 normal = normalize(cross(b - a, c - a) * mat3(rayQueryGetIntersectionWorldToObjectEXT(query, true)));

    point found = point(rayQueryGetIntersectionTEXT(query, true), faceforward(normal, direction, normal),
                        the.surfaces.of[instance].colour, the.surfaces.of[instance].finish);
    found.colour *= mottle(found.finish, origin + found.t * direction, triangle);
    return found;
}

bool sees_sun(vec3 origin, vec3 direction)
{
    rays++;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT, 0xff, origin,
                          SURFACE_GAP, direction, FAR);
    while (rayQueryProceedEXT(query)) {
    }
    return rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT;
}

// The light that the air adds in front of a surface. Shadows fall through the nearer air, which makes the
// sunbeams; the farther air is taken to be partly lit.
vec3 haze_light(vec3 origin, vec3 direction, float t, float chance)
{
    const float SHADOWED_DEPTH = 36;
    float near = opacity(min(t, SHADOWED_DEPTH)), all = opacity(t);
    vec3 place = origin - direction * log(1 - chance * near) / the.view.haze;
    float sunlit = near * float(sees_sun(place, the.view.sun_direction)) + 0.3 * (all - near);
    return sunlit * scattering(direction) * the.view.sun_colour + 0.5 * all * sky(vec3(0, 0.6, 0));
}

vec3 follow(vec3 origin, vec3 direction)
{
    vec3 light = vec3(0), weight = vec3(1);
    // One step more than the bounces need lets the eye see past a mirror.
    for (uint step = 0, bounces = 0; step <= the.bounces + 1 && bounces <= the.bounces; step++) {
        point found = nearest(origin, direction);
        vec3 chance = next_chance();
        if (bounces == 0 && the.view.haze > 0) {
            float depth = min(found.t, HAZE_DEPTH / max(direction.y, HAZE_DEPTH / 300));
            light += weight * haze_light(origin, direction, depth, chance.z);
            weight *= 1 - opacity(depth);
        }
        if (found.t == FAR)
            return light + weight * (sky(direction) + (bounces == 0 ? sun_disc(direction) : vec3(0)));
        origin += found.t * direction;

        if (found.finish == FINISH_WATER) {
            vec3 normal = ripple(origin);
            float mirrored = mix(0.25, 1, pow(1 - abs(dot(direction, normal)), 5));
            light += weight * (1 - mirrored) * found.colour;
            weight *= mirrored;
            direction = reflect(direction, normal);
            direction.y = abs(direction.y);
            continue;
        }

        // A leaf passes on as much as it reflects, and yellower.
        bool leaf = found.finish == FINISH_LEAF;
        vec3 through = leaf ? vec3(1.3, 1.15, 0.7) : vec3(0);
        vec3 to_sun = normalize(the.view.sun_direction + SUN_RADIUS * on_sphere(chance.yz));
        float facing = dot(found.normal, to_sun);
        weight *= found.colour;
        if ((leaf || facing > 0) && sees_sun(origin + sign(facing) * SURFACE_GAP * found.normal, to_sun))
            light += weight * the.view.sun_colour * (facing > 0 ? vec3(facing) : -facing * through);

        if (leaf) {
            bool passes = fract(8 * chance.z) < 0.5;
            weight *= passes ? 2 * through : vec3(2);
            found.normal *= passes ? -1 : 1;
        }
        origin += SURFACE_GAP * found.normal;
        direction = normalize(found.normal + 0.999 * on_sphere(chance.xy));
        bounces++;
    }
    // A share of the sky stands in for the bounces not taken.
    return light + 0.35 * weight * sky(vec3(0, 0.5, 0));
}

void main()
{
    uint index;
    vec3 direction;
    if (!aim_camera(index, direction))
        return;
    vec3 light = follow(the.view.eye, direction);
    // A triangle too small for fp32 to give it a normal must not spoil the pixel's other samples.
    if (!any(isnan(light)))
        the.pixels.at[index].light += light * the.view.exposure;
    the.pixels.at[index].rays += rays;
}
