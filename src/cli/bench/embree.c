#include "cli/bench/embree.h"

#include "cli/common/command.h"
#include "cli/inspect/sah.h"
#include "coppice/format.h"

#include <embree3/rtcore.h>
#include <float.h>
#include <stdlib.h>

enum {
    LEAF_TRIANGLES = 2,
    DEEPEST = 1024,
};

/* A leaf is one with no children. */
struct node {
    uint32_t child_count;
    struct child {
        struct box box;
        const struct node *node;
    } children[];
};

static void *create_node(RTCThreadLocalAllocator allocator, unsigned child_count, void *mesh)
{
    (void)mesh;
    struct node *node = rtcThreadLocalAlloc(allocator, sizeof(*node) + child_count * sizeof(struct child),
                                            _Alignof(struct node));
    if (!node)
        fail("out of memory");
    *node = (struct node){.child_count = child_count};
    return node;
}

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *pieces,
                         size_t count, void *mesh)
{
    (void)pieces;
    (void)count;
    return create_node(allocator, 0, mesh);
}

static void set_children(void *node, void **children, unsigned count, void *mesh)
{
    (void)mesh;
    for (unsigned i = 0; i < count; i++)
        ((struct node *)node)->children[i].node = children[i];
}

static void set_boxes(void *node, const struct RTCBounds **bounds, unsigned count, void *mesh)
{
    (void)mesh;
    for (unsigned i = 0; i < count; i++) {
        const struct RTCBounds *box = bounds[i];
        ((struct node *)node)->children[i].box = (struct box){{box->lower_x, box->lower_y, box->lower_z},
                                                              {box->upper_x, box->upper_y, box->upper_z}};
    }
}

static float coordinate(vec3 point, unsigned axis)
{
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static struct RTCBounds within(struct box box, const struct RTCBuildPrimitive *piece)
{
    return (struct RTCBounds){
        .lower_x = fmaxf(box.low.x, piece->lower_x),
        .lower_y = fmaxf(box.low.y, piece->lower_y),
        .lower_z = fmaxf(box.low.z, piece->lower_z),
        .upper_x = fminf(box.high.x, piece->upper_x),
        .upper_y = fminf(box.high.y, piece->upper_y),
        .upper_z = fminf(box.high.z, piece->upper_z),
    };
}

/* Bounds a piece on either side of a plane. */
static void split_piece(const struct RTCBuildPrimitive *piece, unsigned axis, float plane,
                        struct RTCBounds *left, struct RTCBounds *right, void *mesh)
{
    struct box below = EMPTY_BOX, above = EMPTY_BOX;
    for (int edge = 0; edge < 3; edge++) {
        vec3 start = mesh_corner(mesh, piece->primID, edge),
             end = mesh_corner(mesh, piece->primID, (edge + 1) % 3);
        float from = coordinate(start, axis) - plane, to = coordinate(end, axis) - plane;
        if (from <= 0)
            box_grow(&below, start);
        if (from >= 0)
            box_grow(&above, start);
        if ((from < 0 && to > 0) || (from > 0 && to < 0)) {
            vec3 crossing = along(start, subtract(end, start), from / (from - to));
            box_grow(&below, crossing);
            box_grow(&above, crossing);
        }
    }
    *left = within(below, piece);
    *right = within(above, piece);
}

/* Outward, onto the grid of a node that reaches from `origin` to `end`, as the stored format has it. */
static void quantise(float *low, float *high, float origin, float end)
{
    float step = exp2f(ceilf(log2f(fmaxf((end - origin) / 255, FLT_MIN))));
    *low = origin + floorf((*low - origin) / step) * step;
    *high = origin + ceilf((*high - origin) / step) * step;
}

/* Adds the areas of all that is below a node, and returns the box round its quantised children. */
static struct box add_children(double *areas, const struct node *node)
{
    struct box exact = EMPTY_BOX, stored = EMPTY_BOX;
    for (uint32_t i = 0; i < node->child_count; i++) {
        box_grow(&exact, node->children[i].box.low);
        box_grow(&exact, node->children[i].box.high);
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        struct box box = node->children[i].box;
        quantise(&box.low.x, &box.high.x, exact.low.x, exact.high.x);
        quantise(&box.low.y, &box.high.y, exact.low.y, exact.high.y);
        quantise(&box.low.z, &box.high.z, exact.low.z, exact.high.z);
        box_grow(&stored, box.low);
        box_grow(&stored, box.high);
        *areas += box_area(box);
        add_children(areas, node->children[i].node);
    }
    return stored;
}

/* Embree takes no NaN, and no coordinate as large as this. */
static bool is_usable(const struct mesh *mesh, uint32_t triangle)
{
    bool usable = true;
    for (int i = 0; i < 3 && usable; i++)
        usable = length(mesh_corner(mesh, triangle, i)) < 1e18f;
    return usable;
}

static size_t list_pieces(const struct mesh *mesh, struct RTCBuildPrimitive *pieces)
{
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        if (!is_usable(mesh, i))
            continue;
        struct box box = mesh_bounds(mesh, i, 1);
        pieces[count++] = (struct RTCBuildPrimitive){box.low.x,  box.low.y,  box.low.z,  0,
                                                     box.high.x, box.high.y, box.high.z, i};
    }
    return count;
}

double embree_sah_cost(const struct mesh *mesh)
{
    /* More than presplitting adds to any mesh but one of slivers. */
    size_t spare = mesh->triangle_count / 4;
    struct RTCBuildPrimitive *pieces =
        aligned_alloc(_Alignof(struct RTCBuildPrimitive), (mesh->triangle_count + spare) * sizeof(*pieces));
    RTCDevice device = rtcNewDevice(NULL);
    if (!pieces || !device)
        fail("cannot start Embree");

    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
    arguments.maxBranchingFactor = COPPICE_WIDTH;
    arguments.maxDepth = DEEPEST;
    /* Left at 1, the least size makes it part pairs to fill its nodes, which the cost would punish. */
    arguments.minLeafSize = arguments.maxLeafSize = arguments.sahBlockSize = LEAF_TRIANGLES;
    arguments.bvh = rtcNewBVH(device);
    arguments.primitives = pieces;
    arguments.primitiveCount = list_pieces(mesh, pieces);
    arguments.primitiveArrayCapacity = arguments.primitiveCount + spare;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_boxes;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = split_piece;
    arguments.userPtr = (void *)mesh;
    const struct node *root = rtcBuildBVH(&arguments);
    if (!root && arguments.primitiveCount > 0)
        fail("Embree's build failed (error %d)", rtcGetDeviceError(device));

    double areas = 0;
    struct box bounds = root ? add_children(&areas, root) : EMPTY_BOX;
    rtcReleaseBVH(arguments.bvh);
    rtcReleaseDevice(device);
    free(pieces);
    return sah_cost(areas, bounds);
}
