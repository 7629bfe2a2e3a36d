/* A kernel's SPIR-V and its interface, as the tables that embed.c generates hold them. */
#ifndef COPPICE_METAKERNEL_KERNEL_H
#define COPPICE_METAKERNEL_KERNEL_H

#include "metakernel/syntax.h"

enum {
    /* The least maxPushConstantsSize that Vulkan allows. */
    GRL_MAX_PUSH_SIZE = 128,
    /* The ids of two specialization constants that are set for each device. */
    GRL_GROUP_SIZE_ID = 0,
    GRL_SUBGROUP_SIZE_ID = 1,
};

typedef struct GrlFile {
    const char *name;
    const void *bytes;
    size_t size;
} GrlFile;

typedef struct GrlSpecializationConstant {
    const char *name;
    uint32_t id;
    uint32_t value; /* The default. */
} GrlSpecializationConstant;

/* A kernel's use of one top-level member of a buffer_reference block. */
typedef struct GrlAccess {
    const char *block;
    const char *member;
    bool writes;
} GrlAccess;

typedef struct GrlKernel {
    GrlFile spirv;  /* Its name is the GLSL source's, as `source=` gives it. */
    uint32_t index; /* Among the library's kernels. */
    GrlSignature signature;
    uint32_t push_size;
    uint32_t group_size; /* The default of constant GRL_GROUP_SIZE_ID, or 0 if it has none. */
    const GrlSpecializationConstant *constants;
    uint32_t constant_count;
    const GrlAccess *accesses; /* For grl_check. The tables have them only if embed.c was asked for them. */
    uint32_t access_count;
    /* The entry point's id, and the offsets in words at which an OpExtension and an OpExecutionMode can be
     * inserted. */
    uint32_t entry_point;
    uint32_t extension_offset;
    uint32_t execution_mode_offset;
} GrlKernel;

#endif
