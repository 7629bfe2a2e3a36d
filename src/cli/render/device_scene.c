#include "cli/render/device_scene.h"

#include "cli/common/command.h"

#include <stdlib.h>

static void build_blases(const struct gpu *gpu, const struct scene *scene, struct device_scene *device_scene)
{
    device_scene->vertices = allocate(scene->model_count, sizeof(*device_scene->vertices));
    device_scene->indices = allocate(scene->model_count, sizeof(*device_scene->indices));
    struct geometry *geometries = allocate(scene->model_count, sizeof(*geometries));
    for (uint32_t i = 0; i < scene->model_count; i++) {
        const struct mesh *mesh = &scene->models[i].mesh;
        device_scene->vertices[i] = buffer_upload(gpu, mesh->vertices, mesh->vertex_count * sizeof(vec3));
        device_scene->indices[i] =
            buffer_upload(gpu, mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
        geometries[i] = triangle_geometry(device_scene->vertices[i].address, mesh->vertex_count,
                                          device_scene->indices[i].address, mesh->triangle_count);
    }
    device_scene->blases = build_create(gpu, geometries, scene->model_count, FAST_TRACE);
    build_run_twice(gpu, &device_scene->blases, &device_scene->seconds);
    free(geometries);
}

static void build_tlas(const struct gpu *gpu, const struct scene *scene, struct device_scene *device_scene)
{
    uint32_t count = scene->object_count;
    struct surface *surfaces = allocate(count, sizeof(*surfaces));
    VkAccelerationStructureInstanceKHR *instances = allocate(count, sizeof(*instances));
    for (uint32_t i = 0; i < count; i++) {
        const struct object *object = &scene->objects[i];
        surfaces[i] = (struct surface){
            .vertices = device_scene->vertices[object->model].address,
            .indices = device_scene->indices[object->model].address,
            .colour = object->colour,
            .material = scene->models[object->model].material,
        };
        instances[i] =
            accel_struct_instance(&device_scene->blases.accel_structs[object->model], object->transform, i);
    }
    device_scene->surfaces = buffer_upload(gpu, surfaces, count * sizeof(*surfaces));
    struct buffer input = buffer_upload(gpu, instances, count * sizeof(*instances));
    free(instances);
    free(surfaces);

    struct geometry geometry = instance_geometry(input.address, count);
    device_scene->tlas = build_create(gpu, &geometry, 1, FAST_TRACE);
    build_run_twice(gpu, &device_scene->tlas, &device_scene->seconds);
    buffer_destroy(gpu, &input);
}

struct device_scene device_scene_create(const struct gpu *gpu, const struct scene *scene)
{
    struct device_scene device_scene = {0};
    build_blases(gpu, scene, &device_scene);
    build_tlas(gpu, scene, &device_scene);
    return device_scene;
}

void device_scene_destroy(const struct gpu *gpu, const struct device_scene *device_scene)
{
    for (uint32_t i = 0; i < device_scene->blases.count; i++) {
        buffer_destroy(gpu, &device_scene->vertices[i]);
        buffer_destroy(gpu, &device_scene->indices[i]);
    }
    free(device_scene->vertices);
    free(device_scene->indices);
    buffer_destroy(gpu, &device_scene->surfaces);
    build_destroy(gpu, &device_scene->tlas);
    build_destroy(gpu, &device_scene->blases);
}
