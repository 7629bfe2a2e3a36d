/* What a kernel's SPIR-V says about it. The SPIR-V must keep its names. */
#ifndef COPPICE_METAKERNEL_KERNEL_H
#define COPPICE_METAKERNEL_KERNEL_H

#include "metakernel/syntax.h"

enum {
    /* The most that every device offers. */
    GRL_MAX_PUSH_SIZE = 128,
    /* The two specialization constants that the device sets. */
    GRL_GROUP_SIZE_ID = 0,
    GRL_SUBGROUP_SIZE_ID = 1,
};

typedef struct GrlFile {
    const char *name;
    const void *bytes;
    size_t size;
} GrlFile;

typedef struct GrlSpecializationConstant {
    struct GrlSpecializationConstant *next;
    const char *name;
    uint32_t id;
    uint32_t value;
} GrlSpecializationConstant;

/* A kernel's use of one top-level member of a buffer_reference block. */
typedef struct GrlAccess {
    struct GrlAccess *next;
    const char *block;
    const char *member;
    bool writes;
} GrlAccess;

typedef struct GrlKernel {
    const GrlFile *spirv;
    uint32_t index; /* Among the library's kernels. */
    GrlSignature signature;
    uint32_t push_size;
    uint32_t group_size; /* The default of constant GRL_GROUP_SIZE_ID, or 0 if it has none. */
    GrlSpecializationConstant *constants;
    GrlAccess *accesses;
} GrlKernel;

/* Fills in the rest from `kernel->spirv`. Accesses take a pass over all the code, so they are optional. */
bool grl_reflect(GrlContext *context, GrlKernel *kernel, bool with_accesses);

#endif
