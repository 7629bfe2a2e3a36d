/* The host's own check of the stored format. It is apart because its header's names clash with ours. */
#ifndef CONFORMANCE_STORED_H
#define CONFORMANCE_STORED_H

#include <stddef.h>

/* NULL if the reader behind `coppice inspect` takes this serialized data, or else what it objects to. */
const char *stored_error(const void *data, size_t size);
/* The most nodes between a ray and a leaf, or 0 if the data is malformed. */
unsigned stored_depth(const void *data, size_t size);

#endif
