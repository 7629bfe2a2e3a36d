/* Lists a folder. */
#ifndef COPPICE_OS_PROCESS_FOLDER_LIST_H
#define COPPICE_OS_PROCESS_FOLDER_LIST_H

/* Calls `visit` with the name of each entry, in no order. "." and ".." may be among them. Returns 0, or an
 * errno value. */
int os_folder_list(const char *path, void (*visit)(void *user, const char *name), void *user);

#endif
