/* What the host tells the kernels about each build, for C and GLSL. */
#ifndef COPPICE_RECORDS_H
#define COPPICE_RECORDS_H

#include "coppice/types.h"

/* Builds of up to this many primitives are sorted, and updated, in one workgroup. */
#define SMALL_BUILD_BITS 10u
#define SMALL_BUILD (1u << SMALL_BUILD_BITS)

/* A specialization constant that the host sets; see build/record.glsl. */
#define KEEP_LOOPS_ID 100

/* The sort splits its keys into partitions, and sums the counts of each band of partitions. */
#define SORT_DIGITS 256u
#define SORT_BAND 32u
#define SORT_MAX_PASSES 5u

/* Room for the block Totals of build/scratch.glsl. */
#define TOTALS_SIZE 384u

/* As VkBuildAccelerationStructureFlagBitsKHR. */
#define BUILD_ALLOW_UPDATE 0x01u
#define BUILD_FAST_TRACE 0x04u
#define BUILD_FAST_BUILD 0x08u
#define BUILD_LOW_MEMORY 0x10u

/* What makes the binary tree. */
#define BUILDER_HPLOC 1u
#define BUILDER_LINEAR 2u
#define BUILDER_IMPLICIT 3u

/* A build that may have more leaves than primitives. A rebraided top level is two builds: the opened tree,
 * and after it the plain one, which is what gets serialized. */
#define ROLE_SPLIT 1u
#define ROLE_OPENED 2u
#define ROLE_PLAIN 3u

/* Splitting and each round of rebraiding have a Tally (split/tally.glsl). */
#define TALLY_BINS 128u
#define TALLY_SIZE (16u + 4u * TALLY_BINS)
#define REBRAID_ROUNDS 4u

/* The survey of hidden/survey.glsl has a block, and one more for each part. A part has at least so many
 * instances, and there are few enough for a subgroup to sum them in a moment. */
#define SURVEY_PART_SIZE 256u
#define SURVEY_MAX_PARTS 256u

/* A vertex format is its kind, its bits for each component, and whether it has a z. */
#define VERTEX_FLOAT 0u
#define VERTEX_SNORM 1u
#define VERTEX_UNORM 2u
#define VERTEX_KIND 3u
#define VERTEX_HAS_Z 4u
#define VERTEX_BITS_SHIFT 8u

COPPICE_STRUCT(GeometryRecord)
{
    CoppiceU64 data; /* vertices, boxes, instances or pointers to instances */
    CoppiceU64 indices;
    CoppiceU64 transform; /* or zero */
    CoppiceU32 stride;
    CoppiceU32 vertex_format;
    /* VkAccelerationStructureBuildRangeInfoKHR */
    CoppiceU32 primitive_count;
    CoppiceU32 primitive_offset;
    CoppiceU32 first_vertex;
    CoppiceU32 transform_offset;
    CoppiceU32 first_primitive; /* counted over the whole build */
    CoppiceU32 max_primitive_count;
    CoppiceU32 index_size; /* in bytes, or zero */
    CoppiceU32 flags;      /* VkGeometryFlagsKHR */
};
COPPICE_SIZE(GeometryRecord, 64);

/* The arrays are described in build/scratch.glsl, and placed by src/accel/layout.c. */
COPPICE_STRUCT(BuildRecord)
{
    CoppiceU32 geometry_type;
    CoppiceU32 flags;
    CoppiceU32 geometry_count;
    CoppiceU32 primitive_count;
    CoppiceU64 geometries;
    CoppiceU64 destination;
    CoppiceU64 source;
    CoppiceU64 indirect_ranges;
    CoppiceU32 indirect_stride;
    CoppiceU32 partition_count;
    CoppiceU32 builder;
    CoppiceU32 role;
    CoppiceU32 spare_leaves;
    CoppiceU32 survey_parts; /* zero unless this builds an updatable TLAS */
    CoppiceU64 tallies;
    CoppiceU64 twin_totals; /* those of a rebraided top level's other build, or else our own */
    CoppiceU64 totals;
    CoppiceU64 leaf_boxes;
    CoppiceU64 branches;
    CoppiceU64 keys;
    CoppiceU64 spare_keys;
    CoppiceU64 digit_counts;
    CoppiceU64 meetings;
    CoppiceU64 plans;
    CoppiceU64 links;
    CoppiceU64 stamp_counter;
    CoppiceU64 survey;
    CoppiceU64 refit_boxes;
    /* What an update can count on, whatever counts its source was built with. */
    CoppiceU32 refit_box_count;
    CoppiceU32 destination_blocks;
};
COPPICE_SIZE(BuildRecord, 192);

#endif
