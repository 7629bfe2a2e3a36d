#include "cli/render/picture.h"

#include "cli/common/command.h"
#include "cli/common/output.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct colour {
    uint8_t red, green, blue;
};

/* An S-curve that eases bright light towards white, as film does, then the sRGB transfer function. */
static uint8_t tone_map(float radiance)
{
    float raised = powf(fmaxf(radiance, 0), 1.25f), level = 1 - 0.42f / (raised + 0.42f);
    float encoded = level < 0.0031308f ? 12.92f * level : 1.055f * powf(level, 1 / 2.4f) - 0.055f;
    return (uint8_t)lrintf(255 * encoded);
}

static struct colour radiance_colour(vec3 radiance)
{
    return (struct colour){tone_map(radiance.x), tone_map(radiance.y), tone_map(radiance.z)};
}

/* From 0 to 1: black, blue, red, yellow and white, each brighter than the last. */
static struct colour heat_colour(float heat)
{
    static const vec3 stops[] = {{0, 0, 0}, {40, 30, 160}, {220, 50, 50}, {255, 210, 30}, {255, 255, 255}};
    const size_t spans = LENGTH(stops) - 1;
    float position = heat * (float)spans, start = fminf(floorf(position), (float)spans - 1);
    const vec3 *from = &stops[(int)start];
    vec3 colour = add_scaled(from[0], subtract(from[1], from[0]), position - start);
    return (struct colour){(uint8_t)lrintf(colour.x), (uint8_t)lrintf(colour.y), (uint8_t)lrintf(colour.z)};
}

static vec3 mean_of(const struct picture *picture, size_t pixel)
{
    return scale(picture->pixels[pixel].radiance, 1 / (float)picture->samples);
}

struct heat picture_heat(const struct picture *picture)
{
    size_t count = (size_t)picture->width * picture->height;
    struct heat heat = {.max_steps = 1};
    for (size_t i = 0; i < count; i++) {
        vec3 steps = mean_of(picture, i);
        heat.nodes += steps.x / (double)count;
        heat.leaves += steps.y / (double)count;
        heat.max_steps = fmaxf(heat.max_steps, steps.x + steps.y);
    }
    return heat;
}

void picture_require_png_name(const char *path)
{
    static const char *const other_formats[] = {
        "avif", "bmp", "dds",  "eps", "exr", "gif", "hdr",  "heic", "heif", "ico",  "j2k", "jfif",
        "jp2",  "jpe", "jpeg", "jpg", "jxl", "ktx", "ktx2", "pam",  "pbm",  "pcx",  "pdf", "pfm",
        "pgm",  "pnm", "ppm",  "psd", "qoi", "svg", "tga",  "tif",  "tiff", "webp", "xpm",
    };
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < LENGTH(other_formats); i++)
        if (strcasecmp(dot + 1, other_formats[i]) == 0)
            fail_usage("%s: render writes only PNG; name the picture %.*s.png", path, (int)(dot - path),
                       path);
}

void picture_save(const struct picture *picture, const char *path)
{
    size_t count = (size_t)picture->width * picture->height;
    float max_steps = picture->is_heatmap ? picture_heat(picture).max_steps : 0;
    struct colour *colours = allocate(count, sizeof(*colours));
    for (size_t i = 0; i < count; i++) {
        vec3 mean = mean_of(picture, i);
        colours[i] = picture->is_heatmap ? heat_colour((mean.x + mean.y) / max_steps) : radiance_colour(mean);
    }

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGB};
    struct output output = output_open(path);
    output_close(&output, png_image_write_to_stdio(&image, output.file, 0, colours, 0, NULL));
    free(colours);
}
