/* The interpreter: turns calls of metakernels into steps for a recorder. */
#ifndef COPPICE_METAKERNEL_RUN_H
#define COPPICE_METAKERNEL_RUN_H

#include "metakernel/program.h"

enum {
    GRL_MAX_GROUPS = 65535,
    /* In one dispatch of the register kernel. */
    GRL_MAX_INSTRUCTIONS = 512,
};

typedef struct GrlDispatch {
    const char *name; /* "module.kernel"; it lives as long as the program. */
    const GrlKernel *kernel;
    uint32_t groups[3];
    uint64_t slot; /* The address of an indirect dispatch's three counts, from `space`; otherwise 0. */
    uint8_t push[GRL_MAX_PUSH_SIZE];
} GrlDispatch;

/* A function that returns false ends the run. */
typedef struct GrlRecorder {
    bool (*dispatch)(void *user, const GrlDispatch *dispatch);
    /* `for_indirect` says that an indirect dispatch comes before the next barrier. */
    void (*barrier)(void *user, bool for_indirect);
    /* Memory that the host writes now and the device reads and writes later, aligned to 8 at least. */
    bool (*space)(void *user, size_t size, void **host, uint64_t *address);
    void *user;
} GrlRecorder;

typedef struct GrlCall {
    const char *metakernel; /* "module.name" */
    uint32_t argument_count;
    const uint64_t *arguments; /* A struct is passed as its members. */
} GrlCall;

/* Runs the calls in step: what each does before its first barrier, one barrier for all, and so on. No
 * barrier comes first or last. */
bool grl_run(GrlContext *context, const GrlProgram *program, const GrlRecorder *recorder, uint32_t count,
             const GrlCall *calls);

#endif
