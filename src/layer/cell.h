/* Small pieces of mapped device memory: the address behind a structure descriptor, or a pool's queries. */
#ifndef COPPICE_LAYER_CELL_H
#define COPPICE_LAYER_CELL_H

#include <vulkan/vulkan_core.h>

struct Device;

typedef struct Cell {
    VkBuffer buffer; /* a MappedBuffer's */
    VkDeviceSize offset;
    VkDeviceAddress address;
    void *mapped;
    unsigned order; /* the size is two to this power */
    struct Cell *next_free, *next_made;
} Cell;

/* Cells are cut from blocks, and a released one waits for the next request of its size. */
typedef struct CellHeap {
    struct CellBlock *blocks;
    Cell *made;
    Cell *free[64];
} CellHeap;

/* The cell is zeroed. */
VkResult cell_allocate(struct Device *device, VkDeviceSize size, Cell **cell);
void cell_release(struct Device *device, Cell *cell);
void cells_finish(struct Device *device);

#endif
