#include "cli/common/output.h"

#include "cli/common/command.h"
#include "os/process/interrupt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Returns 0, or an errno value. */
static int check_parent_writable(const char *path)
{
    char *parent = duplicate(path);
    size_t length = strlen(parent);
    while (length > 1 && !*os_path_file_name(parent))
        parent[--length] = '\0';
    length = (size_t)(os_path_file_name(parent) - parent);
    parent[length] = '\0';
    int error = os_path_check_writable(length > 0 ? parent : ".");
    free(parent);
    return error;
}

/* Follows links, and says whether they lead to a regular file. */
static bool resolve_file(const char *path, char target[OS_PATH_MAX])
{
    return os_path_resolve(path, target) == 0 && os_path_type(target) == OS_PATH_FILE;
}

static void require_writable(const char *path, bool folder)
{
    OsPathType type = os_path_type(path);
    int error;
    if (type == OS_PATH_NONE)
        error = errno == ENOENT && *path ? check_parent_writable(path) : errno;
    else if ((type == OS_PATH_FOLDER) != folder)
        error = folder ? ENOTDIR : EISDIR;
    else
        error = os_path_check_writable(path);
    if (error)
        fail("%s: %s", path, strerror(error));

    char target[OS_PATH_MAX];
    error = resolve_file(path, target) ? check_parent_writable(target) : 0;
    if (error)
        fail("%s: cannot write in its folder: %s", path, strerror(error));
}

void output_require_file(const char *path, const char *input)
{
    if (input && os_path_is_same_file(path, input))
        fail("%s: the output would overwrite the input", path);
    require_writable(path, false);
}

void output_require_folder(const char *path)
{
    require_writable(path, true);
}

static FILE *open_stream(const char *path)
{
    FILE *file = os_file_create(path);
    if (!file)
        fail("%s: %s", path, strerror(errno));
    return file;
}

struct output output_open(const char *path)
{
    char target[OS_PATH_MAX];
    struct output output = {.path = path, .replaces_file = resolve_file(path, target)};
    if (output.replaces_file) {
        os_interrupt_block();
        int error = os_file_writer_open(&output.writer, target, OS_WRITE_REPLACE);
        if (error)
            fail("%s: %s", path, strerror(error));
        os_interrupt_unblock(output.writer.temporary_path);
        output.file = output.writer.stream;
    } else if (os_path_type(path) == OS_PATH_NONE) {
        /* The path may be a dangling link, whose target is known only once the file exists. */
        os_interrupt_block();
        output.file = open_stream(path);
        os_interrupt_unblock(resolve_file(path, target) ? target : NULL);
    } else {
        /* Opening a pipe or a device may block, so signals must get through. */
        output.file = open_stream(path);
    }
    return output;
}

/* These two keep the file only if `error` is 0 and it closes. They return 0, or an errno value. */
static int close_replacement(const struct output *output, int error)
{
    if (!error)
        return os_file_writer_commit(&output->writer);
    os_file_writer_discard(&output->writer);
    return error;
}

static int close_stream(const struct output *output, int error)
{
    if (fclose(output->file) != 0)
        error = errno;
    char target[OS_PATH_MAX];
    if (error && resolve_file(output->path, target))
        os_file_remove(target);
    return error;
}

void output_close(const struct output *output, bool written)
{
    int error = 0;
    if (!written || ferror(output->file))
        error = errno ? errno : EIO;
    error = output->replaces_file ? close_replacement(output, error) : close_stream(output, error);
    if (error)
        fail("%s: %s", output->path, strerror(error));
    os_interrupt_block();
    os_interrupt_unblock(NULL);
}
