/* What there is to render, in host memory. */
#ifndef COPPICE_CLI_RENDER_SCENE_H
#define COPPICE_CLI_RENDER_SCENE_H

#include "cli/mesh/mesh.h"
#include "cli/render/frame.h"

struct model {
    struct mesh mesh;
    uint32_t material;
};

struct object {
    uint32_t model;
    VkTransformMatrixKHR transform;
    vec3 colour;
};

struct scene {
    struct view view;
    struct model *models;
    struct object *objects;
    uint32_t model_count, model_capacity;
    uint32_t object_count, object_capacity;
};

/* The built-in scene: a coppice beside a stream, in low sunlight. */
struct scene scene_create_builtin(void);

/* A diffuse mesh on a floor, filling a picture of that aspect ratio. Takes ownership of the mesh. */
struct scene scene_create_from_mesh(struct mesh mesh, float aspect);

void scene_destroy(struct scene *scene);

/* Takes ownership of the mesh, and returns the model's index. */
uint32_t scene_add_model(struct scene *scene, struct mesh mesh, uint32_t material);
void scene_add_object(struct scene *scene, uint32_t model, VkTransformMatrixKHR transform, vec3 colour);

/* A level square about the origin. */
void scene_add_plane(struct scene *scene, float half_side, uint32_t material, vec3 colour);

#endif
