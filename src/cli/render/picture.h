/* Tone-maps the accumulated pixels, and writes them as a PNG file. */
#ifndef COPPICE_CLI_RENDER_PICTURE_H
#define COPPICE_CLI_RENDER_PICTURE_H

#include "cli/render/frame.h"

struct picture {
    uint32_t width, height, samples;
    struct pixel *pixels;
    bool is_heatmap;
};

/* What a heatmap's rays were tested against, on average; and the steps, of both kinds, of its costliest
 * pixel. */
struct heat {
    double nodes, leaves;
    float max_steps;
};

struct heat picture_heat(const struct picture *picture);

/* Fails if the name has the extension of another image format. Any other name may hold a PNG. */
void picture_require_png_name(const char *path);

/* Leaves no part of a picture behind if it fails. */
void picture_save(const struct picture *picture, const char *path);

#endif
