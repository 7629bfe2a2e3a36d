/* What there is to render, in host memory. */
#ifndef COPPICE_CLI_RENDER_SCENE_H
#define COPPICE_CLI_RENDER_SCENE_H

#include "cli/mesh/mesh.h"
#include "cli/render/frame.h"

struct model {
    struct mesh mesh;
    uint32_t finish;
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
    uint32_t model_count, model_room;
    uint32_t object_count, object_room;
};

/* The built-in scene: a coppice beside a stream, in low sunlight. */
struct scene scene_wood(void);

/* The mesh, which it takes over, in clay on a floor, filling a picture of that width over height. */
struct scene scene_studio(struct mesh mesh, float aspect);

void scene_destroy(struct scene *scene);

/* Takes the mesh over, and returns the model's index. */
uint32_t scene_add_model(struct scene *scene, struct mesh mesh, uint32_t finish);
void scene_place(struct scene *scene, uint32_t model, VkTransformMatrixKHR transform, vec3 colour);

/* A level square about the origin. */
void scene_add_plane(struct scene *scene, float half_side, uint32_t finish, vec3 colour);

#endif
