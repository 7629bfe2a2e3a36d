/* What both examples need and any engine has: a device, memory and a command buffer. */
#ifndef SETUP_H
#define SETUP_H

#include <coppice/coppice.h>

#define CHECK(call) check(call, #call)
void check(VkResult result, const char *what);

extern VkDevice device;
extern CoppiceDevice *coppice;
extern VkCommandBuffer commands;
extern CoppiceRecorder *recorder;

/* One mapped buffer holds everything. An engine would keep acceleration structures and scratch in
 * device-local memory. */
extern struct Pool {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    char *host;
    VkDeviceSize used;
} pool;

/* The first makes all of the above, and begins the command buffer. */
void set_up(void);
void tear_down(void);

/* A range of the pool, aligned for any use, and filled with `data` unless that is NULL. */
VkDeviceAddress suballocate(const void *data, VkDeviceSize size);

VkPipeline create_pipeline(VkPipelineLayout layout, const uint32_t *code, size_t code_size);

/* Makes what compute shaders have written readable by later ones, and by the host. */
void barrier(void);

void submit_and_wait(void);

#endif
