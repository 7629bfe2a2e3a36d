// Adds one path to each pixel: sunlight and skylight on diffuse, translucent and mirroring surfaces, in haze.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require

#include "camera.glsl"

layout(binding = 0) uniform accelerationStructureEXT scene;

uint rays = 0;

struct surface_hit {
    float t;     // FAR where the ray met nothing
    vec3 normal; // on the ray's side
    vec3 colour;
    uint material;
};

vec3 corner(Vertices vertices, uint index)
{
    return vec3(vertices.coordinates[3 * index], vertices.coordinates[3 * index + 1],
                vertices.coordinates[3 * index + 2]);
}

surface_hit closest_hit(vec3 origin, vec3 direction)
{
    rays++;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, origin, RAY_EPSILON, direction, T_MAX);
    while (rayQueryProceedEXT(query)) {
    }
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT)
        return surface_hit(T_MAX, -direction, vec3(0), MATERIAL_DIFFUSE);

    uint instance = rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);
    uint triangle = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    Vertices vertices = Vertices(constants.surfaces.of[instance].vertices);
    Indices indices = Indices(constants.surfaces.of[instance].indices);
    vec3 a = corner(vertices, indices.corners[3 * triangle]);
    vec3 b = corner(vertices, indices.corners[3 * triangle + 1]);
    vec3 c = corner(vertices, indices.corners[3 * triangle + 2]);
    vec3 normal = normalize(cross(b - a, c - a) * mat3(rayQueryGetIntersectionWorldToObjectEXT(query, true)));

    surface_hit found =
        surface_hit(rayQueryGetIntersectionTEXT(query, true), faceforward(normal, direction, normal),
                    constants.surfaces.of[instance].colour, constants.surfaces.of[instance].material);
    found.colour *= texture_colour(found.material, origin + found.t * direction, triangle);
    return found;
}

bool is_sun_visible(vec3 origin, vec3 direction)
{
    rays++;
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT, 0xff, origin,
                          RAY_EPSILON, direction, T_MAX);
    while (rayQueryProceedEXT(query)) {
    }
    return rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT;
}

// The light that the air adds in front of a surface. Shadows fall through the nearer air, which makes the
// sunbeams; the farther air is taken to be partly lit.
vec3 inscattering(vec3 origin, vec3 direction, float t, float xi)
{
    const float SHADOWED_DEPTH = 36;
    float near = opacity(min(t, SHADOWED_DEPTH)), all = opacity(t);
    vec3 position = origin - direction * log(1 - xi * near) / constants.view.haze;
    float sunlit = near * float(is_sun_visible(position, constants.view.sun_direction)) + 0.3 * (all - near);
    return sunlit * phase_function(direction) * constants.view.sun_colour + 0.5 * all * sky(vec3(0, 0.6, 0));
}

vec3 trace_path(vec3 origin, vec3 direction)
{
    vec3 radiance = vec3(0), throughput = vec3(1);
    // One step more than the bounces need lets the eye see past a mirror.
    for (uint step = 0, bounces = 0; step <= constants.bounces + 1 && bounces <= constants.bounces; step++) {
        surface_hit found = closest_hit(origin, direction);
        vec3 xi = next_random();
        if (bounces == 0 && constants.view.haze > 0) {
            float depth = min(found.t, HAZE_DEPTH / max(direction.y, HAZE_DEPTH / 300));
            radiance += throughput * inscattering(origin, direction, depth, xi.z);
            throughput *= 1 - opacity(depth);
        }
        if (found.t == T_MAX)
            return radiance + throughput * (sky(direction) + (bounces == 0 ? sun_disc(direction) : vec3(0)));
        origin += found.t * direction;

        if (found.material == MATERIAL_WATER) {
            vec3 normal = water_normal(origin);
            float reflectance = mix(0.25, 1, pow(1 - abs(dot(direction, normal)), 5));
            radiance += throughput * (1 - reflectance) * found.colour;
            throughput *= reflectance;
            direction = reflect(direction, normal);
            direction.y = abs(direction.y);
            continue;
        }

        // A leaf passes on as much as it reflects, and yellower.
        bool leaf = found.material == MATERIAL_LEAF;
        vec3 transmittance = leaf ? vec3(1.3, 1.15, 0.7) : vec3(0);
        vec3 to_sun = normalize(constants.view.sun_direction + SUN_RADIUS * sample_sphere(xi.yz));
        float facing = dot(found.normal, to_sun);
        throughput *= found.colour;
        if ((leaf || facing > 0) && is_sun_visible(origin + sign(facing) * RAY_EPSILON * found.normal, to_sun))
            radiance += throughput * constants.view.sun_colour * (facing > 0 ? vec3(facing) : -facing * transmittance);

        if (leaf) {
            bool transmitted = fract(8 * xi.z) < 0.5;
            throughput *= transmitted ? 2 * transmittance : vec3(2);
            found.normal *= transmitted ? -1 : 1;
        }
        origin += RAY_EPSILON * found.normal;
        direction = normalize(found.normal + 0.999 * sample_sphere(xi.xy));
        bounces++;
    }
    // A fraction of the sky stands in for the bounces not taken.
    return radiance + 0.35 * throughput * sky(vec3(0, 0.5, 0));
}

void main()
{
    uint index;
    vec3 direction;
    if (!camera_ray(index, direction))
        return;
    vec3 radiance = trace_path(constants.view.eye, direction);
    // A triangle too small for fp32 to give it a normal must not spoil the pixel's other samples.
    if (!any(isnan(radiance)))
        constants.pixels.at[index].radiance += radiance * constants.view.exposure;
    constants.pixels.at[index].rays += rays;
}
