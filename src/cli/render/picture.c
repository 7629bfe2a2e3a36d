#include "cli/render/picture.h"

#include "cli/command.h"

#include <errno.h>
#include <libgen.h>
#include <png.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void picture_require_writable(const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : errno != ENOENT || !*path)
        fail("%s: %s", path, strerror(exists ? EISDIR : errno));

    size_t size = strlen(path) + 1;
    char *copy = memcpy(allocate(size, 1), path, size);
    if (access(exists ? path : dirname(copy), W_OK) != 0)
        fail("%s: %s", path, strerror(errno));
    free(copy);
}

/* An S-curve that eases bright light towards white, as film does, then the sRGB transfer function. */
static uint8_t develop(float light)
{
    float raised = powf(fmaxf(light, 0), 1.25f), level = 1 - 0.42f / (raised + 0.42f);
    float encoded = level < 0.0031308f ? 12.92f * level : 1.055f * powf(level, 1 / 2.4f) - 0.055f;
    return (uint8_t)lrintf(255 * encoded);
}

void picture_save(const struct picture *picture, const char *path)
{
    size_t count = (size_t)picture->width * picture->height;
    uint8_t(*colours)[3] = allocate(count, sizeof(*colours));
    for (size_t i = 0; i < count; i++) {
        vec3 light = scale(picture->pixels[i].light, 1 / (float)picture->samples);
        colours[i][0] = develop(light.x);
        colours[i][1] = develop(light.y);
        colours[i][2] = develop(light.z);
    }

    FILE *file = fopen(path, "wb");
    if (!file)
        fail("%s: %s", path, strerror(errno));
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = PNG_FORMAT_RGB};
    bool written = png_image_write_to_stdio(&image, file, 0, colours, 0, NULL);
    if (fclose(file) != 0 || !written) {
        int cause = errno;
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
            remove(path);
        fail("%s: %s", path, strerror(cause));
    }
    free(colours);
}
