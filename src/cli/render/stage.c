#include "cli/render/stage.h"

#include "cli/common/command.h"

#include <stdlib.h>

static void build_models(const struct gpu *gpu, const struct scene *scene, struct stage *stage)
{
    stage->vertices = allocate(scene->model_count, sizeof(*stage->vertices));
    stage->indices = allocate(scene->model_count, sizeof(*stage->indices));
    struct geometry *geometries = allocate(scene->model_count, sizeof(*geometries));
    for (uint32_t i = 0; i < scene->model_count; i++) {
        const struct mesh *mesh = &scene->models[i].mesh;
        stage->vertices[i] = buffer_upload(gpu, mesh->vertices, mesh->vertex_count * sizeof(vec3));
        stage->indices[i] =
            buffer_upload(gpu, mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
        geometries[i] = triangle_geometry(stage->vertices[i].address, mesh->vertex_count,
                                          stage->indices[i].address, mesh->triangle_count);
    }
    stage->bottom = build_create(gpu, geometries, scene->model_count, FAST_TRACE);
    build_run_twice(gpu, &stage->bottom, &stage->seconds);
    free(geometries);
}

static void build_objects(const struct gpu *gpu, const struct scene *scene, struct stage *stage)
{
    uint32_t count = scene->object_count;
    struct surface *surfaces = allocate(count, sizeof(*surfaces));
    VkAccelerationStructureInstanceKHR *instances = allocate(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        const struct object *object = &scene->objects[i];
        surfaces[i] = (struct surface){
            .vertices = stage->vertices[object->model].address,
            .indices = stage->indices[object->model].address,
            .colour = object->colour,
            .finish = scene->models[object->model].finish,
        };
        instances[i] = instance_of(&stage->bottom.structures[object->model], object->transform, i);
    }
    stage->surfaces = buffer_upload(gpu, surfaces, count * sizeof(*surfaces));
    struct buffer input = buffer_upload(gpu, instances, count * sizeof(*instances));
    free(instances);
    free(surfaces);

    struct geometry geometry = instance_geometry(input.address, count);
    stage->top = build_create(gpu, &geometry, 1, FAST_TRACE);
    build_run_twice(gpu, &stage->top, &stage->seconds);
    buffer_destroy(gpu, &input);
}

struct stage stage_create(const struct gpu *gpu, const struct scene *scene)
{
    struct stage stage = {0};
    build_models(gpu, scene, &stage);
    build_objects(gpu, scene, &stage);
    return stage;
}

void stage_destroy(const struct gpu *gpu, const struct stage *stage)
{
    for (uint32_t i = 0; i < stage->bottom.count; i++) {
        buffer_destroy(gpu, &stage->vertices[i]);
        buffer_destroy(gpu, &stage->indices[i]);
    }
    free(stage->vertices);
    free(stage->indices);
    buffer_destroy(gpu, &stage->surfaces);
    build_destroy(gpu, &stage->top);
    build_destroy(gpu, &stage->bottom);
}
