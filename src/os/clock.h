#ifndef COPPICE_OS_CLOCK_H
#define COPPICE_OS_CLOCK_H

/* A monotonic clock with an arbitrary origin. */
double os_clock_seconds(void);

/* For about that long. A signal may end it early. */
void os_sleep(unsigned milliseconds);

#endif
