/* The surface area heuristic, for any tree of boxes: how many nodes and primitives a random ray that meets
 * the root is expected to test. A zeroed sum is an empty one. */
#ifndef COPPICE_CLI_INSPECT_SAH_H
#define COPPICE_CLI_INSPECT_SAH_H

#include "cli/vector.h"

struct sah {
    double nodes;      /* the area of each node, the root included */
    double primitives; /* the area of each leaf, times its primitives */
};

static inline double box_area(struct box box)
{
    double x = (double)box.high.x - box.low.x, y = (double)box.high.y - box.low.y,
           z = (double)box.high.z - box.low.z;
    return x >= 0 && y >= 0 && z >= 0 ? 2 * (x * y + y * z + z * x) : 0;
}

static inline void sah_add_node(struct sah *sah, struct box box)
{
    sah->nodes += box_area(box);
}

static inline void sah_add_leaf(struct sah *sah, struct box box, uint32_t primitive_count)
{
    sah->primitives += box_area(box) * primitive_count;
}

/* Zero where the root has no area. */
static inline double sah_cost(struct sah sah, struct box root)
{
    return box_area(root) > 0 ? (sah.nodes + sah.primitives) / box_area(root) : 0;
}

#endif
