/* Removes the file that is being written when a signal ends the command. There is one such file at a time. */
#ifndef COPPICE_CLI_INTERRUPT_H
#define COPPICE_CLI_INTERRUPT_H

/* Makes those signals wait until interrupt_removes, so that none comes between a file's creation and that. */
void interrupt_hold(void);

/* With null, nothing is removed. Either way the signal then ends the process, unless that began by ignoring
 * it. */
void interrupt_removes(const char *path);

#endif
