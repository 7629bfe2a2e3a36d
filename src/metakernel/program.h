/* Modules and kernels, loaded together, with every name resolved and every argument checked. */
#ifndef COPPICE_METAKERNEL_PROGRAM_H
#define COPPICE_METAKERNEL_PROGRAM_H

#include "metakernel/kernel.h"

/* A library that uses loads or stores has this among its kernels. */
#define GRL_REGISTER_KERNEL "metakernel/registers.comp"

enum {
    GRL_MAX_KERNELS = 256
};

/* The text of modules, and reflected kernels. It outlives the programs made from it. */
typedef struct GrlLibrary {
    const GrlFile *modules;
    uint32_t module_count;
    const GrlKernel *kernels;
    uint32_t kernel_count;
} GrlLibrary;

/* Nothing changes it once it is loaded, so threads may share it. */
typedef struct GrlProgram {
    GrlModule *modules;
    const GrlKernel *kernels;
    uint32_t kernel_count;
} GrlProgram;

/* The program lives in the context. */
const GrlProgram *grl_load(GrlContext *context, const GrlLibrary *library);

/* By "module.name", or by a bare name in `home`, which may be NULL. */
GrlDeclaration *grl_find(const GrlProgram *program, const GrlModule *home, const char *name);
const GrlKernel *grl_find_kernel(const GrlProgram *program, const char *source);

/* The stage of grl_load that resolves the names in one module. */
bool grl_resolve(GrlContext *context, const GrlProgram *program, GrlModule *module);

#endif
