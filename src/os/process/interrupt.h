/* Removes a partly written file when a signal ends the process. There is one such file at a time. */
#ifndef COPPICE_OS_PROCESS_INTERRUPT_H
#define COPPICE_OS_PROCESS_INTERRUPT_H

/* Blocks those signals, so that none arrives between the file's creation and os_interrupt_unblock. */
void os_interrupt_block(void);

/* From now on such a signal removes the file at `path`, unless that is null, and then ends the process. A
 * signal that the process ignores stays ignored. */
void os_interrupt_unblock(const char *path);

#endif
