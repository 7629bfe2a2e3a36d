#include "cli/launcher/inspect_summary.h"

#include "cli/common/command.h"

#include <inttypes.h>
#include <stdio.h>

static void add_to_totals(struct totals *totals, const struct serialized *structure)
{
    const CoppiceHeader *header = &structure->header;
    totals->structures++;
    totals->geometries += header->geometry_count;
    totals->primitives += header->primitive_count;
    totals->active_primitives += structure->primitive_count;
    totals->references += structure->reference_count;
    totals->nodes += header->node_count;
    totals->leaves += header->leaf_count;
    totals->bytes += (uint64_t)header->block_count * COPPICE_BLOCK;
    if (structure->depth > totals->max_depth)
        totals->max_depth = structure->depth;
    if (structure->sah_cost > totals->max_sah_cost)
        totals->max_sah_cost = structure->sah_cost;
}

static double bytes_per_primitive(const struct totals *totals)
{
    return totals->primitives ? (double)totals->bytes / (double)totals->primitives : 0;
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_row(uint32_t geometry_type, const struct totals *totals, const char *label)
{
    printf("%-9s %11" PRIu64 " %10" PRIu64 " %10" PRIu64 " %5u %12" PRIu64 " %7.1f %8.2f  %s\n",
           geometry_type_name(geometry_type), totals->primitives, totals->nodes, totals->leaves,
           totals->max_depth, totals->bytes, bytes_per_primitive(totals), totals->max_sah_cost, label);
}

static json_t *totals_to_json(const struct totals *totals)
{
    json_t *object = json_object();
    add_json_member(object, "structures", json_integer((json_int_t)totals->structures));
    add_json_member(object, "geometries", json_integer((json_int_t)totals->geometries));
    add_json_member(object, "primitives", json_integer((json_int_t)totals->primitives));
    add_json_member(object, "active_primitives", json_integer((json_int_t)totals->active_primitives));
    add_json_member(object, "references", json_integer((json_int_t)totals->references));
    add_json_member(object, "nodes", json_integer((json_int_t)totals->nodes));
    add_json_member(object, "leaves", json_integer((json_int_t)totals->leaves));
    add_json_member(object, "max_depth", json_integer(totals->max_depth));
    add_json_member(object, "bytes", json_integer((json_int_t)totals->bytes));
    add_json_member(object, "bytes_per_primitive", number_to_json(bytes_per_primitive(totals)));
    add_json_member(object, "max_sah_cost", number_to_json(totals->max_sah_cost));
    return object;
}

struct summary summary_begin(bool json)
{
    return (struct summary){.files = json ? create_json_array() : NULL};
}

static json_t *add_file(const struct summary *summary, const char *path)
{
    json_t *file = json_object();
    add_json_member(file, "path", text_to_json(path));
    add_json_element(summary->files, file);
    return file;
}

void summary_add(struct summary *summary, const char *path, const struct serialized *structure)
{
    const uint32_t type = structure->header.geometry_type;
    add_to_totals(&summary->by_type[type], structure);
    summary->valid++;
    if (summary->files) {
        add_json_member(add_file(summary, path), "structure", structure_to_json(structure));
        return;
    }
    if (summary->valid == 1)
        puts("type       primitives      nodes     leaves depth        bytes    each SAH cost  file");
    struct totals alone = {0};
    add_to_totals(&alone, structure);
    print_row(type, &alone, path);
}

void summary_add_refusal(struct summary *summary, const char *path, const char *cause)
{
    summary->refused++;
    fflush(stdout); /* so that the line is not put in the middle of a row */
    fprintf(stderr, "coppice: %s: %s\n", path, cause);
    if (summary->files)
        add_json_member(add_file(summary, path), "error", text_to_json(cause));
}

static uint64_t total_bytes(const struct summary *summary)
{
    uint64_t bytes = 0;
    for (uint32_t type = 0; type < LENGTH(summary->by_type); type++)
        bytes += summary->by_type[type].bytes;
    return bytes;
}

static void print_totals(const struct summary *summary)
{
    if (summary->valid)
        putchar('\n');
    for (uint32_t type = 0; type < LENGTH(summary->by_type); type++) {
        const struct totals *totals = &summary->by_type[type];
        char label[48];
        snprintf(label, sizeof(label), "total of %" PRIu64 " file%s", totals->structures,
                 plural(totals->structures));
        if (totals->structures)
            print_row(type, totals, label);
    }
    printf("%u valid file%s of %" PRIu64 " bytes in all, and %u refused\n", summary->valid,
           plural(summary->valid), total_bytes(summary), summary->refused);
}

static json_t *summary_to_json(const struct summary *summary)
{
    json_t *totals = json_object(), *root = json_object();
    for (uint32_t type = 0; type < LENGTH(summary->by_type); type++)
        add_json_member(totals, geometry_type_name(type), totals_to_json(&summary->by_type[type]));
    add_json_member(root, "files", summary->files);
    add_json_member(root, "totals", totals);
    add_json_member(root, "valid", json_integer(summary->valid));
    add_json_member(root, "refused", json_integer(summary->refused));
    add_json_member(root, "bytes", json_integer((json_int_t)total_bytes(summary)));
    return root;
}

void summary_end(struct summary *summary)
{
    if (summary->files)
        print_json(summary_to_json(summary), false);
    else
        print_totals(summary);
    summary->files = NULL;
}
