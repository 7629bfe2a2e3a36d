/* The definitions come from generate_hash.py. */
#ifndef COPPICE_LAYER_DEVICE_SHADER_HASHES_H
#define COPPICE_LAYER_DEVICE_SHADER_HASHES_H

#include <stdint.h>

/* Changes whenever one of the library's kernels does. */
extern const uint64_t kernels_hash;
/* Likewise for the modules that are linked with applications' shaders. */
extern const uint64_t linkable_modules_hash;

#endif
