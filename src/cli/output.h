/* Files that the command writes: whole, or not at all, even if a signal ends it. An old file stays until its
 * successor is whole. */
#ifndef COPPICE_CLI_OUTPUT_H
#define COPPICE_CLI_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

/* Each fails before the work is done if its result could not be saved, and creates nothing. A file must not
 * be the command's own `input`, which may be null. */
void output_require_file(const char *path, const char *input);
void output_require_folder(const char *path);

#define DRAFT_NAME "/.coppice-XXXXXX"

struct output {
    FILE *file;
    const char *path;
    /* Where the path leads to an old file, we write a draft beside that. Otherwise `draft` is empty. */
    char target[PATH_MAX], draft[PATH_MAX + sizeof(DRAFT_NAME)];
};

struct output output_open(const char *path);

/* Unless all of the file was `written` and has reached it, removes it and fails. */
void output_close(const struct output *output, bool written);

#endif
