/* A lowered ray query may keep its stack in shared memory. */
#ifndef COPPICE_SHARED_STACK_H
#define COPPICE_SHARED_STACK_H

/* For each invocation. Intel's Skylake and Tiger Lake have 146 for each lane of their threads at 8 lanes. */
#define COPPICE_SHARED_STACK_BYTES 128u

#endif
