#include "cli/bench/paths/picture.h"

#include <math.h>

#define COLOUR_TOLERANCE 0.01f

/* Rounding sends a path elsewhere at an edge, or between two triangles in one plane. So this many pixels may
 * differ, and one in so many of those that hit. */
#define FREE_PIXELS 2
#define HITS_PER_FREE_PIXEL 20

static bool pixels_agree(const struct pixel *first, const struct pixel *second)
{
    bool agree = first->hits == second->hits;
    for (int i = 0; i < 3; i++)
        agree &= fabsf(first->colour[i] - second->colour[i]) <= COLOUR_TOLERANCE;
    return agree;
}

struct picture_difference picture_compare(const struct pixel first[PICTURE_SAMPLES],
                                          const struct pixel second[PICTURE_SAMPLES])
{
    struct picture_difference difference = {0};
    for (uint32_t i = 0; i < PICTURE_SAMPLES; i++) {
        difference.hit += first[i].hits > 0 || second[i].hits > 0;
        difference.differing += !pixels_agree(&first[i], &second[i]);
    }
    difference.wrong = difference.differing > FREE_PIXELS + difference.hit / HITS_PER_FREE_PIXEL;
    return difference;
}
