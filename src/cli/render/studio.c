#include "cli/render/scene.h"

/* The diagonal that every mesh is scaled to, so that the path tracer's gaps suit it. */
#define DIAGONAL 10.0f

/* The share of the picture's width or height that the mesh fills. */
#define FILL 0.9f

/* The nearest place from which every triangle is in the picture: where the sides of the frustum meet once
 * each has been pushed in until it touches the mesh. */
static vec3 frame_mesh(const struct mesh *mesh, const struct view *view, float aspect)
{
    vec3 right = normalize(cross(view->forward, UP));
    vec3 axes[2] = {right, cross(right, view->forward)};
    vec3 eye = {0};
    float depth = INFINITY;
    for (int i = 0; i < 2; i++) {
        float slope = FILL * (i == 0 ? aspect : 1) / (2 * view->focal_length);
        float ahead = -INFINITY, behind = -INFINITY;
        for (uint32_t j = 0; j < 3 * mesh->triangle_count; j++) {
            vec3 point = mesh_corner(mesh, j / 3, (int)(j % 3));
            float offset = dot(point, axes[i]), spread = slope * dot(point, view->forward);
            ahead = fmaxf(ahead, offset - spread);
            behind = fmaxf(behind, -offset - spread);
        }
        eye = along(eye, axes[i], (ahead - behind) / 2);
        depth = fminf(depth, -(ahead + behind) / (2 * slope));
    }
    return along(eye, view->forward, depth);
}

struct scene scene_studio(struct mesh mesh, float aspect)
{
    struct box bounds = mesh_bounds(&mesh, 0, mesh.triangle_count);
    vec3 size = box_size(bounds), foot = box_centre(bounds);
    foot.y = bounds.low.y;
    /* A hair above the floor, which a flat underside would otherwise flicker through. */
    for (uint32_t i = 0; i < mesh.vertex_count; i++)
        mesh.vertices[i] =
            along(scale(subtract(mesh.vertices[i], foot), DIAGONAL / length(size)), UP, 0.005f);

    /* What is low and wide, such as a floor plan, is best seen from higher up. */
    float flatness = fmaxf(0, 1 - 2 * size.y / fminf(size.x, size.z));
    /* The camera faces the longer side, and the sun comes over its left shoulder. */
    vec3 ahead = size.z > 1.5f * size.x ? (vec3){-0.8f, 0, -0.6f} : (vec3){-0.6f, 0, -0.8f};
    vec3 sunward = along(cross(UP, ahead), ahead, -0.15f);
    struct scene scene = {.view = {
                              .forward = normalize(along(ahead, UP, -0.35f - 0.9f * flatness)),
                              .focal_length = 2,
                              .sun_direction = normalize(along(sunward, UP, 1.15f)),
                              .sun_colour = {1.5f, 1.3f, 1.05f},
                              .sky_brightness = 0.5f,
                              .exposure = 0.75f,
                          }};
    scene.view.eye = frame_mesh(&mesh, &scene.view, aspect);
    scene_place(&scene, scene_add_model(&scene, mesh, FINISH_MATT), IDENTITY, (vec3){0.78f, 0.7f, 0.6f});
    scene_add_plane(&scene, 20 * DIAGONAL, FINISH_MATT, (vec3){0.16f, 0.2f, 0.22f});
    return scene;
}
