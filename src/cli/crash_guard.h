/* Assimp's importers crash on some damaged files. Between these calls a crash is an ordinary failure, with
 * one line that names the file. */
#ifndef COPPICE_CLI_CRASH_GUARD_H
#define COPPICE_CLI_CRASH_GUARD_H

void crash_guard_begin(const char *path);
void crash_guard_end(void);

#endif
