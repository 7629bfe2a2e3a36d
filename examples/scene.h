/* Two instances of a pyramid, and a picture of them in characters. */
#ifndef SCENE_H
#define SCENE_H

#include "setup.h"

enum {
    WIDTH = 48,
    HEIGHT = 12,
    PICTURE_SIZE = WIDTH * HEIGHT * sizeof(uint32_t),
};

/* Records the builds, and returns the TLAS's address. */
VkDeviceAddress build_scene(void);

void print_picture(VkDeviceAddress picture);

#endif
