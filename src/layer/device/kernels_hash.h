/* The definition comes from generate_kernels_hash.py. */
#ifndef COPPICE_LAYER_DEVICE_KERNELS_HASH_H
#define COPPICE_LAYER_DEVICE_KERNELS_HASH_H

#include <stdint.h>

/* Changes whenever one of the library's kernels does. */
extern const uint64_t kernels_hash;

#endif
