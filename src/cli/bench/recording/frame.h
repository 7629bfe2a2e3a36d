/* A device of its own, and a command buffer of draws and dispatches that trace nothing and are never run. */
#ifndef COPPICE_CLI_BENCH_RECORDING_FRAME_H
#define COPPICE_CLI_BENCH_RECORDING_FRAME_H

#include "cli/client/instance.h"

#define FRAME_COMMANDS 1000

/* With `ray_tracing`, the device enables both ray queries and ray pipelines. Null if it cannot draw. */
struct frame *frame_create(const struct physical_device *physical_device, bool ray_tracing);
void frame_destroy(struct frame *frame);

/* Records up to FRAME_COMMANDS, half of them draws and half dispatches. Returns the seconds that it took. */
double frame_record(const struct frame *frame, uint32_t count);

#endif
