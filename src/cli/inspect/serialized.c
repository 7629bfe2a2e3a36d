#include "cli/inspect/serialized.h"

#include "cli/inspect/sah.h"
#include "os/compiler.h"
#include "shared/checksum.h"

#include <float.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The builder clamps AABBs to this distance from the origin. */
#define MAX_COORDINATE 0x1p80f

static_assert(sizeof(CoppiceHeader) + offsetof(CoppiceNode, parent) == 16 * CHECKSUM_QUAD + 12,
              "the checksum takes the place of the root's parent");

struct walk {
    struct serialized *structure;
    bool *nodes_seen, *leaves_seen;
    uint32_t node_count, leaf_count; /* of those seen */
    double areas;                    /* of the AABBs below the root */
};

OS_PRINTF(2, 3) static void set_error(struct serialized *structure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(structure->error, sizeof(structure->error), format, arguments);
    va_end(arguments);
}

#define REFUSE(...) (set_error(__VA_ARGS__), false)

static CoppiceNode load_node(const struct serialized *structure, uint32_t index)
{
    CoppiceNode node;
    memcpy(&node, structure->body + sizeof(CoppiceHeader) + index * sizeof(node), sizeof(node));
    return node;
}

static void load_block(const struct serialized *structure, uint32_t block, void *contents)
{
    memcpy(contents, structure->body + (size_t)block * COPPICE_BLOCK, COPPICE_BLOCK);
}

CoppiceGeometry serialized_geometry(const struct serialized *structure, uint32_t index)
{
    CoppiceGeometry geometry;
    const uint8_t *table = structure->body + (size_t)structure->header.table_block * COPPICE_BLOCK;
    memcpy(&geometry, table + index * sizeof(geometry), sizeof(geometry));
    return geometry;
}

static uint32_t rank(const CoppiceNode *node, uint32_t slot)
{
    return (node->node_slots_and_ranks >> (8 + 3 * slot)) & 7;
}

static float node_scale(const CoppiceNode *node, int axis)
{
    return ldexpf(1, (int)((node->leaf_slots_and_scales >> (8 + 8 * axis)) & 0xff) - 127);
}

static float decode_plane(const CoppiceNode *node, int axis, const CoppiceUvec2 bytes, uint32_t slot)
{
    return node->origin[axis] +
           (float)((bytes[slot / 4] >> (8 * (slot % 4))) & 0xff) * node_scale(node, axis);
}

static struct aabb child_aabb(const CoppiceNode *node, uint32_t slot)
{
    return (struct aabb){{decode_plane(node, 0, node->low_x, slot), decode_plane(node, 1, node->low_y, slot),
                          decode_plane(node, 2, node->low_z, slot)},
                         {decode_plane(node, 0, node->high_x, slot),
                          decode_plane(node, 1, node->high_y, slot),
                          decode_plane(node, 2, node->high_z, slot)}};
}

static vec3 leaf_vertex(const CoppiceLeaf *leaf, uint32_t index)
{
    return (vec3){leaf->axes[0][index], leaf->axes[1][index], leaf->axes[2][index]};
}

static uint32_t corner_rotation(const CoppiceLeaf *leaf, bool second)
{
    return (leaf->flags >> (COPPICE_LEAF_TURN_SHIFT + 2 * second)) & 3;
}

static void leaf_triangle(const CoppiceLeaf *leaf, bool second, vec3 corners[3])
{
    for (uint32_t corner = 0; corner < 3; corner++) {
        uint32_t stored = (corner + 3 - corner_rotation(leaf, second)) % 3;
        corners[corner] = leaf_vertex(leaf, second ? 3 - stored : stored);
    }
}

static CoppiceLeaf leaf_of(const struct serialized *structure, struct stored_primitive primitive)
{
    CoppiceNode node = load_node(structure, primitive.node);
    CoppiceLeaf leaf;
    load_block(structure, node.first_leaf_block + rank(&node, primitive.slot), &leaf);
    return leaf;
}

void serialized_triangle(const struct serialized *structure, struct stored_primitive triangle,
                         vec3 corners[3])
{
    CoppiceLeaf leaf = leaf_of(structure, triangle);
    leaf_triangle(&leaf, triangle.second, corners);
}

struct aabb serialized_aabb(const struct serialized *structure, struct stored_primitive primitive)
{
    if (structure->header.geometry_type == COPPICE_INSTANCES) {
        CoppiceNode node = load_node(structure, primitive.node);
        return child_aabb(&node, primitive.slot);
    }
    CoppiceLeaf leaf = leaf_of(structure, primitive);
    return (struct aabb){leaf_vertex(&leaf, 0), leaf_vertex(&leaf, 1)};
}

static uint64_t blocks_for(uint64_t bytes)
{
    return (bytes + COPPICE_BLOCK - 1) / COPPICE_BLOCK;
}

static bool check_header(struct serialized *structure, const CoppiceSerializedHeader *outer)
{
    const CoppiceHeader *header = &structure->header;
    if (header->magic != COPPICE_MAGIC)
        return REFUSE(structure, "the acceleration structure's header is damaged");
    if (header->version != COPPICE_FORMAT_VERSION)
        return REFUSE(structure, "the format's version is %u, and only %u is known", header->version,
                      COPPICE_FORMAT_VERSION);
    if (header->geometry_type > COPPICE_INSTANCES)
        return REFUSE(structure, "%u is not a geometry type", header->geometry_type);
    if (header->plain_block || memcmp(header->reserved, (CoppiceU32[4]){0}, sizeof(header->reserved)) != 0)
        return REFUSE(structure, "the header has reserved bits set");

    bool is_tlas = header->geometry_type == COPPICE_INSTANCES;
    if (header->primitive_count >> (is_tlas ? 24 : 29) || header->geometry_count >> 24 ||
        (header->leaf_count > header->primitive_count && header->geometry_type != COPPICE_TRIANGLES) ||
        header->node_count - 1 >= (header->leaf_count ? header->leaf_count : 1))
        return REFUSE(structure, "no build makes %u nodes and %u leaves of %u primitives in %u geometries",
                      header->node_count, header->leaf_count, header->primitive_count,
                      header->geometry_count);
    if (outer->instance_count != (is_tlas ? header->primitive_count : 0))
        return REFUSE(structure, "the two headers differ on the number of instances");

    uint64_t leaves = blocks_for(sizeof(*header) + (uint64_t)header->node_count * sizeof(CoppiceNode));
    uint64_t table = leaves + header->leaf_count;
    uint64_t end = table + (is_tlas ? header->primitive_count
                                    : blocks_for(header->geometry_count * sizeof(CoppiceGeometry)));
    if (header->first_leaf_block != leaves || header->table_block != table || header->block_count != end ||
        outer->structure_size != end * COPPICE_BLOCK)
        return REFUSE(structure, "the header's offsets do not follow from its counts");
    return true;
}

static bool read_headers(struct serialized *structure, const uint8_t *data, size_t size)
{
    static const CoppiceU32 uuid[] = {COPPICE_FORMAT_UUID};
    CoppiceSerializedHeader outer = {0};
    memcpy(&outer, data, size < sizeof(outer) ? size : sizeof(outer));
    if (memcmp(outer.format_uuid, uuid, sizeof(uuid)) != 0)
        return REFUSE(structure, "not an acceleration structure that Coppice serialized");
    if (size < sizeof(outer))
        return REFUSE(structure, "cut short within its header");
    if (outer.structure_size >= SERIALIZED_MAX_BYTES)
        return REFUSE(structure, "the acceleration structure is past the limit of %" PRIu64 " GiB",
                      SERIALIZED_MAX_BYTES >> 30);

    uint64_t start = sizeof(outer) + outer.instance_count * sizeof(CoppiceU64);
    if (outer.instance_count >> 24 || outer.structure_size < sizeof(CoppiceHeader) ||
        outer.serialized_size != start + outer.structure_size)
        return REFUSE(structure, "the sizes in its header disagree");
    if (size != outer.serialized_size)
        return REFUSE(structure, "%s: it has %zu bytes, and its header says %" PRIu64,
                      size < outer.serialized_size ? "cut short" : "too long", size, outer.serialized_size);
    structure->body = data + start;
    memcpy(&structure->header, structure->body, sizeof(structure->header));
    return check_header(structure, &outer);
}

static bool check_geometries(struct serialized *structure)
{
    if (structure->header.geometry_type == COPPICE_INSTANCES)
        return true;
    uint64_t total = 0;
    for (uint32_t i = 0; i < structure->header.geometry_count; i++) {
        CoppiceGeometry geometry = serialized_geometry(structure, i);
        if (geometry.first_primitive != total || geometry.reserved)
            return REFUSE(structure, "the entry of geometry %u is damaged", i);
        total += geometry.primitive_count;
    }
    if (total != structure->header.primitive_count)
        return REFUSE(structure, "the geometries have %" PRIu64 " primitives, and the header says %u", total,
                      structure->header.primitive_count);
    return true;
}

static bool is_between(float low, float value, float high)
{
    value = fminf(fmaxf(value, -MAX_COORDINATE), MAX_COORDINATE);
    return low <= value && value <= high;
}

static bool is_inside(struct aabb aabb, vec3 point)
{
    return is_between(aabb.low.x, point.x, aabb.high.x) && is_between(aabb.low.y, point.y, aabb.high.y) &&
           is_between(aabb.low.z, point.z, aabb.high.z);
}

static bool is_ordered(struct aabb aabb)
{
    return aabb.low.x <= aabb.high.x && aabb.low.y <= aabb.high.y && aabb.low.z <= aabb.high.z;
}

/* The part of `path_bounds` that lies in a child's AABB, give or take the rounding of the node's planes. */
static struct aabb intersect_with_child(struct aabb path_bounds, const CoppiceNode *node, struct aabb child)
{
    float slack[3];
    for (int axis = 0; axis < 3; axis++)
        slack[axis] = 0x1p-21f * (fabsf(node->origin[axis]) + 255 * node_scale(node, axis)) + 4 * FLT_MIN;
    vec3 margin = {slack[0], slack[1], slack[2]};
    vec3 low = subtract(child.low, margin), high = add(child.high, margin);
    return (struct aabb){
        {fmaxf(path_bounds.low.x, low.x), fmaxf(path_bounds.low.y, low.y), fmaxf(path_bounds.low.z, low.z)},
        {fminf(path_bounds.high.x, high.x), fminf(path_bounds.high.y, high.y),
         fminf(path_bounds.high.z, high.z)}};
}

static bool add_instance(struct serialized *structure, uint32_t block, struct stored_primitive place)
{
    CoppiceInstanceLeaf leaf;
    load_block(structure, block, &leaf);
    place.index = leaf.index_and_mask & 0xffffff;
    if (place.index >= structure->header.primitive_count)
        return REFUSE(structure, "the leaf in block %u names instance %u, which does not exist", block,
                      place.index);
    if (leaf.flags_and_entry >> 4)
        return REFUSE(structure, "the leaf in block %u enters its BLAS below the root", block);
    structure->primitives[structure->reference_count++] = place;
    return true;
}

static bool has_valid_flags(const CoppiceLeaf *leaf, uint32_t geometry_type)
{
    uint32_t flags = leaf->flags & ~COPPICE_LEAF_OPAQUE;
    if (geometry_type == COPPICE_BOXES)
        return flags == COPPICE_LEAF_BOX;
    uint32_t allowed = COPPICE_LEAF_FIRST | 0xfu << COPPICE_LEAF_TURN_SHIFT |
                       (flags & COPPICE_LEAF_PAIR ? COPPICE_LEAF_PAIR | COPPICE_LEAF_SECOND : 0);
    return !(flags & ~allowed) && corner_rotation(leaf, false) < 3 && corner_rotation(leaf, true) < 3;
}

static uint8_t corners_outside(const CoppiceLeaf *leaf, bool second, struct aabb path_bounds)
{
    if (leaf->flags & COPPICE_LEAF_BOX) {
        struct aabb aabb = {leaf_vertex(leaf, 0), leaf_vertex(leaf, 1)};
        return is_ordered(aabb) && !(is_inside(path_bounds, aabb.low) && is_inside(path_bounds, aabb.high));
    }
    if (!(leaf->flags & (second ? COPPICE_LEAF_SECOND : COPPICE_LEAF_FIRST)))
        return 0;
    vec3 corners[3];
    leaf_triangle(leaf, second, corners);
    unsigned outside = 0;
    for (int i = 0; i < 3; i++)
        outside |= is_finite(corners[i]) && is_inside(path_bounds, corners[i]) ? 0 : 1u << i;
    return (uint8_t)outside;
}

static bool add_primitives(struct serialized *structure, uint32_t block, struct stored_primitive place,
                           struct aabb path_bounds)
{
    CoppiceLeaf leaf;
    load_block(structure, block, &leaf);
    if (!has_valid_flags(&leaf, structure->header.geometry_type))
        return REFUSE(structure, "the leaf in block %u has the flags 0x%x", block, leaf.flags);
    if (leaf.geometry >= structure->header.geometry_count)
        return REFUSE(structure, "the leaf in block %u names geometry %u, which does not exist", block,
                      leaf.geometry);

    CoppiceGeometry geometry = serialized_geometry(structure, leaf.geometry);
    for (int i = 0; i < (leaf.flags & COPPICE_LEAF_PAIR ? 2 : 1); i++) {
        uint32_t primitive = i ? leaf.second_primitive : leaf.first_primitive;
        if (primitive >= geometry.primitive_count)
            return REFUSE(structure, "the leaf in block %u names primitive %u, which does not exist", block,
                          primitive);
        place.index = geometry.first_primitive + primitive;
        place.second = i;
        place.outside = corners_outside(&leaf, place.second, path_bounds);
        structure->primitives[structure->reference_count++] = place;
    }
    return true;
}

/* Marks a node or a leaf. False if there is no such thing, or if it has been marked before. */
static bool mark_seen(bool *seen, uint32_t count, uint64_t index)
{
    if (index >= count || seen[index])
        return false;
    seen[index] = true;
    return true;
}

static bool visit_leaf(struct walk *walk, uint32_t index, const CoppiceNode *node, uint32_t slot,
                       struct aabb path_bounds)
{
    struct serialized *structure = walk->structure;
    uint64_t block = (uint64_t)node->first_leaf_block + rank(node, slot);
    if (!mark_seen(walk->leaves_seen, structure->header.leaf_count,
                   block - structure->header.first_leaf_block))
        return REFUSE(structure, "slot %u of node %u leads to no leaf of its own", slot, index);
    walk->leaf_count++;

    struct stored_primitive place = {.node = index, .slot = (uint8_t)slot};
    return structure->header.geometry_type == COPPICE_INSTANCES
               ? add_instance(structure, (uint32_t)block, place)
               : add_primitives(structure, (uint32_t)block, place, path_bounds);
}

/* `path_bounds` is the intersection of the AABBs from the root to the node. */
static bool visit_node(struct walk *walk, uint32_t index, uint32_t depth, struct aabb path_bounds)
{
    struct serialized *structure = walk->structure;
    if (depth > SERIALIZED_MAX_DEPTH)
        return REFUSE(structure, "the tree is past the limit of %u levels", SERIALIZED_MAX_DEPTH);
    structure->depth = depth > structure->depth ? depth : structure->depth;
    walk->node_count++;

    CoppiceNode node = load_node(structure, index);
    for (uint32_t slot = 0; slot < COPPICE_WIDTH; slot++) {
        bool is_leaf = (node.leaf_slots_and_scales >> slot) & 1,
             is_node = (node.node_slots_and_ranks >> slot) & 1;
        if (!is_leaf && !is_node)
            continue;
        struct aabb aabb = child_aabb(&node, slot);
        if (is_leaf == is_node || !is_ordered(aabb) || !is_finite(aabb.low) || !is_finite(aabb.high))
            return REFUSE(structure, "slot %u of node %u is damaged", slot, index);
        walk->areas += aabb_area(aabb);
        if (index == 0) {
            aabb_grow(&structure->bounds, aabb.low);
            aabb_grow(&structure->bounds, aabb.high);
        }
        if (is_leaf) {
            if (!visit_leaf(walk, index, &node, slot, intersect_with_child(path_bounds, &node, aabb)))
                return false;
            continue;
        }
        uint64_t child = (uint64_t)node.first_node + rank(&node, slot);
        if (!mark_seen(walk->nodes_seen, structure->header.node_count, child))
            return REFUSE(structure, "slot %u of node %u leads to no node of its own", slot, index);
        if (load_node(structure, (uint32_t)child).parent != (uint64_t)index * COPPICE_WIDTH + slot)
            return REFUSE(structure, "node %" PRIu64 " does not name node %u as its parent", child, index);
        if (!visit_node(walk, (uint32_t)child, depth + 1, intersect_with_child(path_bounds, &node, aabb)))
            return false;
    }
    return true;
}

static bool walk_tree(struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    bool *seen = calloc((size_t)header->node_count + header->leaf_count, sizeof(*seen));
    structure->primitives = calloc(2 * (size_t)header->leaf_count + 1, sizeof(*structure->primitives));
    if (!seen || !structure->primitives) {
        free(seen);
        return REFUSE(structure, "out of memory");
    }
    struct walk walk = {.structure = structure, .nodes_seen = seen, .leaves_seen = seen + header->node_count};
    walk.nodes_seen[0] = true;
    bool valid = visit_node(&walk, 0, 1, (struct aabb){EMPTY_AABB.high, EMPTY_AABB.low});
    free(seen);
    if (valid && (walk.node_count != header->node_count || walk.leaf_count != header->leaf_count))
        return REFUSE(structure, "%u nodes and %u leaves are not in the tree",
                      header->node_count - walk.node_count, header->leaf_count - walk.leaf_count);
    structure->sah_cost = sah_cost(walk.areas, structure->bounds);
    return valid;
}

static int compare_indices(const void *first, const void *second)
{
    const struct stored_primitive *a = first, *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

/* Keeps one reference to each primitive. A split triangle's corners may lie in different leaves. */
static bool merge_references(struct serialized *structure)
{
    struct stored_primitive *primitives = structure->primitives;
    qsort(primitives, structure->reference_count, sizeof(*primitives), compare_indices);
    uint32_t count = 0;
    for (uint32_t i = 0; i < structure->reference_count; i++) {
        if (count == 0 || primitives[count - 1].index != primitives[i].index)
            primitives[count++] = primitives[i];
        else if (structure->header.geometry_type == COPPICE_TRIANGLES)
            primitives[count - 1].outside &= primitives[i].outside;
        else
            return REFUSE(structure, "primitive %u is in two leaves", primitives[i].index);
    }
    structure->primitive_count = count;
    for (uint32_t i = 0; i < count; i++)
        if (primitives[i].outside)
            return REFUSE(structure, "primitive %u reaches out of the AABBs that lead to it",
                          primitives[i].index);
    return true;
}

/* Comes last, since the other checks can say where the damage is. */
static bool check_checksum(struct serialized *structure)
{
    CoppiceHeader *header = &structure->header;
    const uint32_t stored = load_node(structure, 0).parent;
    if (!has_checksum(header->build_flags, header->leaf_count, stored))
        return true;
    header->build_flags &= ~CHECKSUM_MARK_BITS;

    uint32_t sum = 0, quad[4];
    for (size_t i = 0; i < (size_t)header->block_count * COPPICE_BLOCK / sizeof(quad); i++) {
        memcpy(quad, structure->body + i * sizeof(quad), sizeof(quad));
        sum +=
            checksum_term((uint32_t)i, quad[0], quad[1], quad[2], i == CHECKSUM_QUAD ? NO_PARENT : quad[3]);
    }
    return sum == stored || REFUSE(structure, "the data does not match its checksum");
}

bool serialized_read(struct serialized *structure, const void *data, size_t size)
{
    *structure = (struct serialized){.bounds = EMPTY_AABB};
    if (!read_headers(structure, data, size) || !check_geometries(structure) || !walk_tree(structure) ||
        !merge_references(structure) || !check_checksum(structure)) {
        serialized_release(structure);
        return false;
    }
    const CoppiceHeader *header = &structure->header;
    if (header->primitive_count)
        structure->bytes_per_primitive =
            (double)header->block_count * COPPICE_BLOCK / header->primitive_count;
    return true;
}

void serialized_release(struct serialized *structure)
{
    free(structure->primitives);
    structure->primitives = NULL;
}
