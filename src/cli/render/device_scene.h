/* A scene on the device: its triangles, its surfaces and its acceleration structures. */
#ifndef COPPICE_CLI_RENDER_DEVICE_SCENE_H
#define COPPICE_CLI_RENDER_DEVICE_SCENE_H

#include "cli/client/accel_struct.h"
#include "cli/render/scene.h"

struct device_scene {
    struct buffer *vertices, *indices; /* one of each for a model */
    struct buffer surfaces;
    struct build blases, tlas;
    struct build_seconds seconds;
};

struct device_scene device_scene_create(const struct gpu *gpu, const struct scene *scene);
void device_scene_destroy(const struct gpu *gpu, const struct device_scene *device_scene);

#endif
