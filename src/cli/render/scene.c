#include "cli/render/scene.h"

#include "cli/common/command.h"

#include <stdlib.h>

uint32_t scene_add_model(struct scene *scene, struct mesh mesh, uint32_t material)
{
    scene->models = grow(scene->models, scene->model_count, &scene->model_capacity, sizeof(struct model));
    scene->models[scene->model_count] = (struct model){mesh, material};
    return scene->model_count++;
}

void scene_add_object(struct scene *scene, uint32_t model, VkTransformMatrixKHR transform, vec3 colour)
{
    scene->objects =
        grow(scene->objects, scene->object_count, &scene->object_capacity, sizeof(struct object));
    scene->objects[scene->object_count++] = (struct object){model, transform, colour};
}

void scene_add_plane(struct scene *scene, float half_side, uint32_t material, vec3 colour)
{
    struct mesh square = {0};
    for (int i = 0; i < 4; i++)
        mesh_add_vertex(&square, (vec3){i & 1 ? half_side : -half_side, 0, i & 2 ? half_side : -half_side});
    mesh_add_quad(&square, 0, 1, 3, 2);
    scene_add_object(scene, scene_add_model(scene, square, material), IDENTITY, colour);
}

void scene_destroy(struct scene *scene)
{
    for (uint32_t i = 0; i < scene->model_count; i++)
        mesh_destroy(&scene->models[i].mesh);
    free(scene->models);
    free(scene->objects);
}
