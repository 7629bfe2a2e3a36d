/* Reads a serialized structure on the host, trusting none of it. */
#ifndef COPPICE_CLI_INSPECT_SERIALIZED_H
#define COPPICE_CLI_INSPECT_SERIALIZED_H

#include "cli/common/vector.h"
#include "coppice/format.h"

/* As much as coppice_cmd_deserialize loads. */
#define SERIALIZED_MAX_BYTES (UINT64_C(1) << 36)
#define SERIALIZED_MAX_DEPTH 1024u

/* Where a triangle, an AABB or an instance is stored. */
struct stored_primitive {
    uint32_t index; /* counted through all the geometries */
    uint32_t node;
    uint8_t slot;
    bool second;     /* of its leaf's two triangles */
    uint8_t outside; /* a bit for each corner that a ray cannot reach by way of this leaf */
};

struct serialized {
    CoppiceHeader header; /* as it is once loaded: without the checksum's mark */
    const uint8_t *body;  /* the structure, within the caller's data */
    struct aabb bounds;   /* EMPTY_AABB if there is no leaf */
    uint32_t depth;       /* the most nodes between a ray and a leaf */
    double sah_cost;      /* over the AABBs as stored, that is, quantised */

    /* Each once, by index. Inactive ones are in no leaf, and so are left out. */
    struct stored_primitive *primitives;
    uint32_t primitive_count;
    /* More than primitive_count where presplitting has put a triangle into several leaves. */
    uint32_t reference_count;
    /* The structure's size over header.primitive_count, or 0 if that is. */
    double bytes_per_primitive;

    char error[160];
};

/* The data needs no alignment, and must outlive the result. On failure only `error` is of use, and there is
 * nothing to release. Time and memory go with `size`, whatever counts the data claims. */
bool serialized_read(struct serialized *structure, const void *data, size_t size);
void serialized_release(struct serialized *structure);

/* Of a BLAS. */
CoppiceGeometry serialized_geometry(const struct serialized *structure, uint32_t index);

/* A triangle's corners, in the application's order. */
void serialized_triangle(const struct serialized *structure, struct stored_primitive triangle,
                         vec3 corners[3]);

/* An AABB as the application gave it, or an instance's bounds as the BVH stores them. */
struct aabb serialized_aabb(const struct serialized *structure, struct stored_primitive primitive);

#endif
