/* Files that the command writes: whole, or not at all. */
#ifndef COPPICE_CLI_OUTPUT_H
#define COPPICE_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Each fails before the work is done if its result could not be saved, and creates nothing. A file must not
 * be the command's own `input`, which may be null. */
void output_require_file(const char *path, const char *input);
void output_require_folder(const char *path);

FILE *output_open(const char *path) __attribute__((returns_nonnull));

/* Unless all of the file was `written` and has reached it, removes it and fails. */
void output_close(FILE *file, const char *path, bool written);

#endif
