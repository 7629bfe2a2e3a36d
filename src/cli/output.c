#include "cli/output.h"

#include "cli/command.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void require_writable(const char *path, bool folder)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        fail("%s: %s", path, strerror(errno));
    if (exists && S_ISDIR(status.st_mode) != folder)
        fail("%s: %s", path, strerror(folder ? ENOTDIR : EISDIR));

    size_t size = strlen(path) + 1;
    char *copy = memcpy(allocate(size, 1), path, size);
    if (access(exists ? path : dirname(copy), W_OK) != 0)
        fail("%s: %s", path, strerror(errno));
    free(copy);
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

FILE *output_open(const char *path)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        fail("%s: %s", path, strerror(errno));
    return file;
}

void output_close(FILE *file, const char *path, bool written)
{
    written = written && !ferror(file);
    if (fclose(file) == 0 && written)
        return;
    int cause = errno;
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        remove(path);
    fail("%s: %s", path, strerror(cause));
}
