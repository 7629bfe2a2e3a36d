#include "cli/launcher/inspect_figures.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *one, *many;
} names[] = {
    [COPPICE_TRIANGLES] = {"triangle", "triangles"},
    [COPPICE_BOXES] = {"box", "boxes"},
    [COPPICE_INSTANCES] = {"instance", "instances"},
};

const char *geometry_type_name(uint32_t geometry_type)
{
    return names[geometry_type].many;
}

static const char *level_of(const CoppiceHeader *header)
{
    return header->geometry_type == COPPICE_INSTANCES ? "top" : "bottom";
}

void print_structure(const struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    const struct aabb *bounds = &structure->bounds;
    printf("structure   %s level, format %u, build flags 0x%x\n", level_of(header), header->version,
           header->build_flags);
    printf("geometries  %u\n", header->geometry_count);
    printf("%-12s%u (%u active, stored %u times)\n", names[header->geometry_type].many,
           header->primitive_count, structure->primitive_count, structure->reference_count);
    printf("nodes       %u\nleaves      %u\ndepth       %u\n", header->node_count, header->leaf_count,
           structure->depth);
    printf("size        %" PRIu64 " bytes, %.1f per %s\n", (uint64_t)header->block_count * COPPICE_BLOCK,
           structure->bytes_per_primitive, names[header->geometry_type].one);
    printf("SAH cost    %.2f\n", structure->sah_cost);
    if (header->leaf_count)
        printf("bounds      %g %g %g to %g %g %g\n", bounds->low.x, bounds->low.y, bounds->low.z,
               bounds->high.x, bounds->high.y, bounds->high.z);
}

static json_t *point_to_json(vec3 point)
{
    return json_pack("[fff]", point.x, point.y, point.z);
}

json_t *structure_to_json(const struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    const struct aabb *bounds = &structure->bounds;
    json_t *root = json_object();
    add_json_member(root, "level", text_to_json(level_of(header)));
    add_json_member(root, "geometry_type", text_to_json(names[header->geometry_type].many));
    add_json_member(root, "format", json_integer(header->version));
    add_json_member(root, "build_flags", json_integer(header->build_flags));
    add_json_member(root, "geometries", json_integer(header->geometry_count));
    add_json_member(root, "primitives", json_integer(header->primitive_count));
    add_json_member(root, "active_primitives", json_integer(structure->primitive_count));
    add_json_member(root, "references", json_integer(structure->reference_count));
    add_json_member(root, "nodes", json_integer(header->node_count));
    add_json_member(root, "leaves", json_integer(header->leaf_count));
    add_json_member(root, "depth", json_integer(structure->depth));
    add_json_member(root, "bytes", json_integer((json_int_t)header->block_count * COPPICE_BLOCK));
    add_json_member(root, "bytes_per_primitive", number_to_json(structure->bytes_per_primitive));
    add_json_member(root, "sah_cost", number_to_json(structure->sah_cost));
    add_json_member(root, "bounds",
                    header->leaf_count
                        ? json_pack("[oo]", point_to_json(bounds->low), point_to_json(bounds->high))
                        : json_null());
    return root;
}
