/* An acceleration structure that every ray misses, in memory of the caller's. */
#ifndef COPPICE_ACCEL_EMPTY_STRUCTURE_H
#define COPPICE_ACCEL_EMPTY_STRUCTURE_H

#include "coppice/coppice.h"

enum {
    /* The header and the root, with room to spare, after the padding that aligns them. */
    ACCEL_EMPTY_STRUCTURE_SIZE = COPPICE_STRUCTURE_ALIGNMENT + 1024
};

/* Fills so many bytes of mapped memory, which the device sees at `address`. Returns the structure's address.
 */
VkDeviceAddress accel_write_empty_structure(void *mapped, VkDeviceAddress address);

#endif
