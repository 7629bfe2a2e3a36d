/* From summed light to a PNG file. */
#ifndef COPPICE_CLI_RENDER_PICTURE_H
#define COPPICE_CLI_RENDER_PICTURE_H

#include "cli/render/frame.h"

struct picture {
    uint32_t width, height, samples;
    struct pixel *pixels;
};

/* Fails before the work is done if its result could not be saved. Creates nothing. */
void picture_require_writable(const char *path);

/* Leaves no part of a picture behind if it fails. */
void picture_save(const struct picture *picture, const char *path);

#endif
