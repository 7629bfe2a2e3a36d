#include "cli/output.h"

#include "cli/command.h"
#include "cli/interrupt.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool may_create(const char *path)
{
    char *copy = duplicate(path);
    bool allowed = access(dirname(copy), W_OK) == 0;
    free(copy);
    return allowed;
}

/* Follows links, and says whether they lead to a regular file. */
static bool find_file(const char *path, char target[PATH_MAX], struct stat *status)
{
    return realpath(path, target) && stat(target, status) == 0 && S_ISREG(status->st_mode);
}

static void require_writable(const char *path, bool folder)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        fail("%s: %s", path, strerror(errno));
    if (exists && S_ISDIR(status.st_mode) != folder)
        fail("%s: %s", path, strerror(folder ? ENOTDIR : EISDIR));
    if (exists ? access(path, W_OK) != 0 : !may_create(path))
        fail("%s: %s", path, strerror(errno));

    char target[PATH_MAX];
    if (find_file(path, target, &status) && !may_create(target))
        fail("%s: cannot write in its folder: %s", path, strerror(errno));
}

void output_require_file(const char *path, const char *input)
{
    struct stat ours, theirs;
    if (input && stat(path, &ours) == 0 && stat(input, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
        ours.st_ino == theirs.st_ino)
        fail("%s: the output would overwrite the input", path);
    require_writable(path, false);
}

void output_require_folder(const char *path)
{
    require_writable(path, true);
}

/* Fails with the cause in errno, after removing what was written. */
static _Noreturn void abandon(const struct output *output)
{
    int cause = errno;
    char written[PATH_MAX];
    struct stat status;
    if (find_file(*output->draft ? output->draft : output->path, written, &status))
        remove(written);
    fail("%s: %s", output->path, strerror(cause));
}

/* The path may be a link to where the file is to be. */
static void open_new(struct output *output)
{
    struct stat status;
    interrupt_hold();
    if (!(output->file = fopen(output->path, "wb")))
        fail("%s: %s", output->path, strerror(errno));
    interrupt_removes(find_file(output->path, output->target, &status) ? output->target : NULL);
}

static void open_draft(struct output *output, mode_t mode)
{
    int folder_length = (int)(strrchr(output->target, '/') - output->target);
    snprintf(output->draft, sizeof(output->draft), "%.*s" DRAFT_NAME, folder_length, output->target);
    interrupt_hold();
    int descriptor = mkstemp(output->draft);
    if (descriptor < 0)
        fail("%s: %s", output->path, strerror(errno));
    interrupt_removes(output->draft);
    /* A file system without permissions may refuse this, and is no worse for it. */
    (void)fchmod(descriptor, mode & 0777);
    if (!(output->file = fdopen(descriptor, "wb")))
        abandon(output);
}

struct output output_open(const char *path)
{
    struct output output = {.path = path};
    struct stat old;
    if (find_file(path, output.target, &old))
        open_draft(&output, old.st_mode);
    else if (access(path, F_OK) != 0)
        open_new(&output);
    else if (!(output.file = fopen(path, "wb"))) /* a pipe or a device, which may keep us waiting */
        fail("%s: %s", path, strerror(errno));
    return output;
}

void output_close(const struct output *output, bool written)
{
    written = written && !ferror(output->file);
    if (fclose(output->file) != 0 || !written ||
        (*output->draft && rename(output->draft, output->target) != 0))
        abandon(output);
    interrupt_hold();
    interrupt_removes(NULL);
}
