/* A binary input of a subcommand. It is mapped, so that a large file of another kind is refused unread. */
#ifndef COPPICE_CLI_LAUNCHER_INPUT_FILE_H
#define COPPICE_CLI_LAUNCHER_INPUT_FILE_H

#include <stddef.h>

struct input_file {
    void *data;
    size_t size; /* at least 1 */
};

/* Returns NULL, or the cause of a failure, which lasts until the next one. */
const char *input_file_map(struct input_file *file, const char *path);
void input_file_unmap(const struct input_file *file);

#endif
