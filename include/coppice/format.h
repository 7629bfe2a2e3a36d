/* The stored format, for C and GLSL: a header, the nodes, the leaves and a table, with no gaps but
 * alignment. docs/format.md explains it. Reserved bits are written as zero. */
#ifndef COPPICE_FORMAT_H
#define COPPICE_FORMAT_H

#include "coppice/types.h"

#define COPPICE_MAGIC 0x43505043u /* "CPPC" */
#define COPPICE_FORMAT_VERSION 1u

/* The second UUID of serialized data, as four words. A later format has another, and accepts this too. */
#define COPPICE_FORMAT_UUID 0x70706f43u, 0x2d656369u, 0x9b41e7d2u, 0x5c8a30f6u

/* Leaves and the table are placed in blocks of this many bytes, counted from the header. */
#define COPPICE_BLOCK 64u

/* As VkGeometryTypeKHR. */
#define COPPICE_TRIANGLES 0u
#define COPPICE_BOXES 1u
#define COPPICE_INSTANCES 2u

COPPICE_STRUCT(CoppiceHeader)
{
    CoppiceU32 magic;
    CoppiceU32 version;
    CoppiceU32 geometry_type;
    CoppiceU32 build_flags;
    CoppiceU32 node_count;
    CoppiceU32 leaf_count;
    CoppiceU32 geometry_count;
    CoppiceU32 primitive_count; /* inactive ones too */
    CoppiceU32 first_leaf_block;
    CoppiceU32 table_block;
    CoppiceU32 block_count; /* the size of the whole */
    /* Zero, or where a TLAS with opened instances keeps a whole structure without them. The two share
     * that structure's table. */
    CoppiceU32 plain_block;
    /* Word 0 is zero in serialized data. In memory it is a BLAS's stamp, which tells its BVH from others. In
     * both headers of a TLAS with opened instances it is the signed block from which each instance has a
     * word: the stamp that its BLAS had when it was opened, or zero if it is whole.
     * Words 2 and 3 are zero in serialized data too. In memory they are a TLAS's own address. */
    CoppiceU32 reserved[4];
};
COPPICE_SIZE(CoppiceHeader, 64);

#define COPPICE_WIDTH 8u

/* After Ylitie, Karras and Laine (2017). Node 0 is the root. A child sits in the slot whose three bits
 * best say on which side of the centre it lies, and is stored at first_node or first_leaf_block plus
 * its rank. */
COPPICE_STRUCT(CoppiceNode)
{
    CoppiceVec3 origin;
    CoppiceU32 leaf_slots_and_scales; /* a bit for each slot, then a float's exponent for each axis */
    CoppiceU32 first_node;
    CoppiceU32 first_leaf_block;
    CoppiceU32 node_slots_and_ranks; /* a bit for each slot, then three bits for each slot */
    CoppiceU32 parent;               /* its index times 8, plus our slot in it */
    /* A byte for each slot: the child's AABB reaches from origin + low * scale to origin + high * scale. */
    CoppiceUvec2 low_x;
    CoppiceUvec2 high_x;
    CoppiceUvec2 low_y;
    CoppiceUvec2 high_y;
    CoppiceUvec2 low_z;
    CoppiceUvec2 high_z;
};
COPPICE_SIZE(CoppiceNode, 80);

#define COPPICE_LEAF_FIRST 0x01u  /* the first triangle can be hit: it is finite and has an area */
#define COPPICE_LEAF_SECOND 0x02u /* likewise the second */
#define COPPICE_LEAF_BOX 0x04u
#define COPPICE_LEAF_OPAQUE 0x08u
#define COPPICE_LEAF_PAIR 0x10u
/* Two bits for each triangle: which of the application's corners is stored first. */
#define COPPICE_LEAF_TURN_SHIFT 5u

/* Four vertices: the triangle (0, 1, 2) and perhaps (3, 2, 1), or the AABB from 0 to 1. They are stored by
 * axis, so that a ray can load the axes in the order that it wants. */
COPPICE_STRUCT(CoppiceLeaf)
{
    CoppiceVec4 axes[3];
    CoppiceU32 flags;
    CoppiceU32 geometry;
    CoppiceU32 first_primitive;
    CoppiceU32 second_primitive;
};
COPPICE_SIZE(CoppiceLeaf, 64);

/* An entry is the node at which rays enter a BLAS, or this bit and the block of one leaf. It is 0,
 * the root, unless the instance has been opened. */
#define COPPICE_ENTRY_LEAF 0x08000000u

/* A leaf of a TLAS. */
COPPICE_STRUCT(CoppiceInstanceLeaf)
{
    CoppiceVec4 world_to_object[3];
    CoppiceU64 structure;
    CoppiceU32 index_and_mask;  /* 24 and 8 bits */
    CoppiceU32 flags_and_entry; /* 4 bits of VkGeometryInstanceFlagsKHR, and 28 */
};
COPPICE_SIZE(CoppiceInstanceLeaf, 64);

/* The table of a TLAS holds one for each instance, as VkAccelerationStructureInstanceKHR. */
COPPICE_STRUCT(CoppiceInstance)
{
    CoppiceVec4 object_to_world[3];
    CoppiceU32 custom_index_and_mask;
    CoppiceU32 binding_offset_and_flags;
    CoppiceU64 structure;
};
COPPICE_SIZE(CoppiceInstance, 64);

/* The table of a BLAS holds one for each geometry. */
COPPICE_STRUCT(CoppiceGeometry)
{
    CoppiceU32 first_primitive;
    CoppiceU32 primitive_count;
    CoppiceU32 flags; /* VkGeometryFlagsKHR */
    CoppiceU32 reserved;
};
COPPICE_SIZE(CoppiceGeometry, 16);

/* Serialized data: this, the address in each instance, and then the structure. */
COPPICE_STRUCT(CoppiceSerializedHeader)
{
    CoppiceU32 driver_uuid[4];
    CoppiceU32 format_uuid[4];
    CoppiceU64 serialized_size;
    CoppiceU64 structure_size;
    CoppiceU64 instance_count;
};
COPPICE_SIZE(CoppiceSerializedHeader, 56);

#endif
