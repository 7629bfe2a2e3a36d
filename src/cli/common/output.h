/* Output files are written whole or not at all, even if a signal ends the command. An old file stays until
 * the new one is complete. Symbolic links are followed. */
#ifndef COPPICE_CLI_COMMON_OUTPUT_H
#define COPPICE_CLI_COMMON_OUTPUT_H

#include "os/file_writer.h"

/* Each fails, before the work is done, if its result could not be saved, and creates nothing. A file must not
 * be the command's own `input`, which may be null. */
void output_require_file(const char *path, const char *input);
void output_require_folder(const char *path);

struct output {
    FILE *file;
    const char *path;
    bool replaces_file;
    OsFileWriter writer; /* used only to replace a file */
};

struct output output_open(const char *path);

/* Removes the new file and fails if `written` is false, with the cause in errno, or if a write has failed. */
void output_close(const struct output *output, bool written);

#endif
