#include "cli/bench/embree.h"

#include "cli/common/command.h"
#include "cli/inspect/sah.h"
#include "coppice/format.h"

#include <embree3/rtcore.h>
#include <float.h>
#include <stdlib.h>

enum {
    LEAF_TRIANGLES = 2,
    MAX_DEPTH = 1024,
};

/* A leaf is one with no children. */
struct node {
    uint32_t child_count;
    struct child {
        struct aabb box;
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

static void *create_leaf(RTCThreadLocalAllocator allocator, const struct RTCBuildPrimitive *primitives,
                         size_t count, void *mesh)
{
    (void)primitives;
    (void)count;
    return create_node(allocator, 0, mesh);
}

static void set_children(void *node, void **children, unsigned count, void *mesh)
{
    (void)mesh;
    for (unsigned i = 0; i < count; i++)
        ((struct node *)node)->children[i].node = children[i];
}

static void set_bounds(void *node, const struct RTCBounds **bounds, unsigned count, void *mesh)
{
    (void)mesh;
    for (unsigned i = 0; i < count; i++) {
        const struct RTCBounds *box = bounds[i];
        ((struct node *)node)->children[i].box = (struct aabb){{box->lower_x, box->lower_y, box->lower_z},
                                                               {box->upper_x, box->upper_y, box->upper_z}};
    }
}

static float coordinate(vec3 point, unsigned axis)
{
    return axis == 0 ? point.x : axis == 1 ? point.y : point.z;
}

static struct RTCBounds clip_to_primitive(struct aabb box, const struct RTCBuildPrimitive *primitive)
{
    return (struct RTCBounds){
        .lower_x = fmaxf(box.low.x, primitive->lower_x),
        .lower_y = fmaxf(box.low.y, primitive->lower_y),
        .lower_z = fmaxf(box.low.z, primitive->lower_z),
        .upper_x = fminf(box.high.x, primitive->upper_x),
        .upper_y = fminf(box.high.y, primitive->upper_y),
        .upper_z = fminf(box.high.z, primitive->upper_z),
    };
}

/* Bounds the parts of a primitive on either side of a plane. */
static void split_primitive(const struct RTCBuildPrimitive *primitive, unsigned axis, float plane,
                            struct RTCBounds *left, struct RTCBounds *right, void *mesh)
{
    struct aabb below = EMPTY_AABB, above = EMPTY_AABB;
    for (int edge = 0; edge < 3; edge++) {
        vec3 start = mesh_corner(mesh, primitive->primID, edge),
             end = mesh_corner(mesh, primitive->primID, (edge + 1) % 3);
        float from = coordinate(start, axis) - plane, to = coordinate(end, axis) - plane;
        if (from <= 0)
            aabb_grow(&below, start);
        if (from >= 0)
            aabb_grow(&above, start);
        if ((from < 0 && to > 0) || (from > 0 && to < 0)) {
            vec3 crossing = add_scaled(start, subtract(end, start), from / (from - to));
            aabb_grow(&below, crossing);
            aabb_grow(&above, crossing);
        }
    }
    *left = clip_to_primitive(below, primitive);
    *right = clip_to_primitive(above, primitive);
}

/* Outward, onto the grid of a node that reaches from `origin` to `end`, as the stored format has it. */
static void quantise(float *low, float *high, float origin, float end)
{
    float step = exp2f(ceilf(log2f(fmaxf((end - origin) / 255, FLT_MIN))));
    *low = origin + floorf((*low - origin) / step) * step;
    *high = origin + ceilf((*high - origin) / step) * step;
}

/* Adds the areas of all that is below a node, and returns the union of its quantised child AABBs. */
static struct aabb add_children(double *areas, const struct node *node)
{
    struct aabb exact = EMPTY_AABB, stored = EMPTY_AABB;
    for (uint32_t i = 0; i < node->child_count; i++) {
        aabb_grow(&exact, node->children[i].box.low);
        aabb_grow(&exact, node->children[i].box.high);
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        struct aabb box = node->children[i].box;
        quantise(&box.low.x, &box.high.x, exact.low.x, exact.high.x);
        quantise(&box.low.y, &box.high.y, exact.low.y, exact.high.y);
        quantise(&box.low.z, &box.high.z, exact.low.z, exact.high.z);
        aabb_grow(&stored, box.low);
        aabb_grow(&stored, box.high);
        *areas += aabb_area(box);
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

static size_t list_primitives(const struct mesh *mesh, struct RTCBuildPrimitive *primitives)
{
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        if (!is_usable(mesh, i))
            continue;
        struct aabb box = mesh_bounds(mesh, i, 1);
        primitives[count++] = (struct RTCBuildPrimitive){box.low.x,  box.low.y,  box.low.z,  0,
                                                         box.high.x, box.high.y, box.high.z, i};
    }
    return count;
}

double embree_sah_cost(const struct mesh *mesh)
{
    /* More than presplitting adds to any mesh but one of slivers. */
    size_t spare = mesh->triangle_count / 4;
    struct RTCBuildPrimitive *primitives = aligned_alloc(
        _Alignof(struct RTCBuildPrimitive), (mesh->triangle_count + spare) * sizeof(*primitives));
    RTCDevice device = rtcNewDevice(NULL);
    if (!primitives || !device)
        fail("cannot start Embree");

    struct RTCBuildArguments arguments = rtcDefaultBuildArguments();
    arguments.buildQuality = RTC_BUILD_QUALITY_HIGH;
    arguments.maxBranchingFactor = COPPICE_WIDTH;
    arguments.maxDepth = MAX_DEPTH;
    /* With a minLeafSize of 1, Embree splits pairs to fill its nodes, which raises the SAH cost. */
    arguments.minLeafSize = arguments.maxLeafSize = arguments.sahBlockSize = LEAF_TRIANGLES;
    arguments.bvh = rtcNewBVH(device);
    arguments.primitives = primitives;
    arguments.primitiveCount = list_primitives(mesh, primitives);
    arguments.primitiveArrayCapacity = arguments.primitiveCount + spare;
    arguments.createNode = create_node;
    arguments.setNodeChildren = set_children;
    arguments.setNodeBounds = set_bounds;
    arguments.createLeaf = create_leaf;
    arguments.splitPrimitive = split_primitive;
    arguments.userPtr = (void *)mesh;
    const struct node *root = rtcBuildBVH(&arguments);
    if (!root && arguments.primitiveCount > 0)
        fail("Embree's build failed (error %d)", rtcGetDeviceError(device));

    double areas = 0;
    struct aabb bounds = root ? add_children(&areas, root) : EMPTY_AABB;
    rtcReleaseBVH(arguments.bvh);
    rtcReleaseDevice(device);
    free(primitives);
    return sah_cost(areas, bounds);
}
