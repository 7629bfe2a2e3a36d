/* Threads that compile a device's kernels ahead of need, and then save its pipeline cache. */
#ifndef COPPICE_LAYER_WARM_UP_H
#define COPPICE_LAYER_WARM_UP_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct Device;
struct Instance;

typedef struct WarmUp {
    struct Device *next; /* among those that have not been stopped */
    pthread_t thread;    /* the first, which starts and joins the others */
    bool has_thread;
    atomic_bool stopping;
} WarmUp;

/* Where threads cannot be had, kernels are compiled on first need. */
void warm_up_start(struct Device *device);

/* Waits for the kernels that have been begun, and saves the cache. A normal exit does the same. */
void warm_up_stop(const struct Device *device);
/* For devices that the application leaves behind, as their driver is about to be unloaded. */
void warm_up_stop_all(const struct Instance *instance);

/* The application's callbacks must not be called on one. */
bool on_warm_up_thread(void);

#endif
