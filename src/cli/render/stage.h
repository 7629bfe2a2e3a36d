/* A scene on the device: its triangles, its surfaces and its acceleration structures. */
#ifndef COPPICE_CLI_RENDER_STAGE_H
#define COPPICE_CLI_RENDER_STAGE_H

#include "cli/client/structure.h"
#include "cli/render/scene.h"

struct stage {
    struct buffer *vertices, *indices; /* one of each for a model */
    struct buffer surfaces;
    struct build bottom, top;
    struct build_seconds seconds;
};

struct stage stage_create(const struct gpu *gpu, const struct scene *scene);
void stage_destroy(const struct gpu *gpu, const struct stage *stage);

#endif
