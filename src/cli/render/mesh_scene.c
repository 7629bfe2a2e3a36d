#include "cli/render/scene.h"

/* Every mesh is scaled to this diagonal, which suits the path tracer's RAY_EPSILON. */
#define DIAGONAL 10.0f

/* The fraction of the picture's width or height that the mesh fills. */
#define FILL 0.9f

/* The nearest place from which every triangle is in the picture: where the sides of the frustum meet once
 * each has been pushed in until it touches the mesh. */
static vec3 fit_camera(const struct mesh *mesh, const struct view *view, float aspect)
{
    vec3 right = normalize(cross(view->forward, UP));
    vec3 axes[2] = {right, cross(right, view->forward)};
    vec3 eye = {0};
    float depth = INFINITY;
    for (int i = 0; i < 2; i++) {
        float slope = FILL * (i == 0 ? aspect : 1) / (2 * view->focal_length);
        float ahead = -INFINITY, behind = -INFINITY;
        for (uint32_t j = 0; j < 3 * mesh->triangle_count; j++) {
            vec3 surface_hit = mesh_corner(mesh, j / 3, (int)(j % 3));
            float offset = dot(surface_hit, axes[i]), spread = slope * dot(surface_hit, view->forward);
            ahead = fmaxf(ahead, offset - spread);
            behind = fmaxf(behind, -offset - spread);
        }
        eye = add_scaled(eye, axes[i], (ahead - behind) / 2);
        depth = fminf(depth, -(ahead + behind) / (2 * slope));
    }
    return add_scaled(eye, view->forward, depth);
}

struct scene scene_create_from_mesh(struct mesh mesh, float aspect)
{
    struct aabb bounds = mesh_bounds(&mesh, 0, mesh.triangle_count);
    vec3 size = aabb_size(bounds), foot = aabb_centre(bounds);
    foot.y = bounds.low.y;
    /* Just above the floor, so that a flat underside is not coplanar with it. */
    for (uint32_t i = 0; i < mesh.vertex_count; i++)
        mesh.vertices[i] =
            add_scaled(scale(subtract(mesh.vertices[i], foot), DIAGONAL / length(size)), UP, 0.005f);

    /* What is low and wide, such as a floor plan, is best seen from higher up. */
    float flatness = fmaxf(0, 1 - 2 * size.y / fminf(size.x, size.z));
    /* The camera faces the longer side, and the sun comes over its left shoulder. */
    vec3 ahead = size.z > 1.5f * size.x ? (vec3){-0.8f, 0, -0.6f} : (vec3){-0.6f, 0, -0.8f};
    vec3 sunward = add_scaled(cross(UP, ahead), ahead, -0.15f);
    struct scene scene = {.view = {
                              .forward = normalize(add_scaled(ahead, UP, -0.35f - 0.9f * flatness)),
                              .focal_length = 2,
                              .sun_direction = normalize(add_scaled(sunward, UP, 1.15f)),
                              .sun_colour = {1.5f, 1.3f, 1.05f},
                              .sky_brightness = 0.5f,
                              .exposure = 0.75f,
                          }};
    scene.view.eye = fit_camera(&mesh, &scene.view, aspect);
    scene_add_object(&scene, scene_add_model(&scene, mesh, MATERIAL_DIFFUSE), IDENTITY,
                     (vec3){0.78f, 0.7f, 0.6f});
    scene_add_plane(&scene, 20 * DIAGONAL, MATERIAL_DIFFUSE, (vec3){0.16f, 0.2f, 0.22f});
    return scene;
}
