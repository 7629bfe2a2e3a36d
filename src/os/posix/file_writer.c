#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for O_TMPFILE */
#include "os/file_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int create_exclusively(const char *path, mode_t permissions)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
}

/* Returns a descriptor, or -1. mkstemp would not do: its files ignore the umask, which no thread can safely
 * read. */
static int create_temporary(OsFileWriter *writer, mode_t permissions)
{
    static atomic_uint serial;
    const int folder_length = (int)(os_path_file_name(writer->path) - writer->path);
    int file;
    do {
        if (snprintf(writer->temporary_path, OS_PATH_MAX, "%.*s.coppice-%ld-%u", folder_length, writer->path,
                     (long)getpid(), serial++) >= OS_PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        file = create_exclusively(writer->temporary_path, permissions);
    } while (file < 0 && errno == EEXIST);
    return file;
}

/* A file with no name vanishes with a process that is killed. Returns a descriptor, or -1 where the file
 * system has no such files, or there is no /proc through which to name it. */
static int create_unnamed(OsFileWriter *writer)
{
#ifdef O_TMPFILE
    const int folder_length = (int)(os_path_file_name(writer->path) - writer->path);
    snprintf(writer->temporary_path, OS_PATH_MAX, "%.*s.", folder_length, writer->path);
    const int file = open(writer->temporary_path, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    if (file < 0)
        return -1;
    snprintf(writer->temporary_path, OS_PATH_MAX, "/proc/self/fd/%d", file);
    if (access(writer->temporary_path, F_OK) == 0)
        return file;
    close(file);
#endif
    (void)writer;
    return -1;
}

static void remove_temporary(const OsFileWriter *writer)
{
    if (!writer->is_unnamed)
        unlink(writer->temporary_path);
}

int os_file_writer_open(OsFileWriter *writer, const char *path, OsWriteMode mode)
{
    writer->mode = mode;
    if (snprintf(writer->path, OS_PATH_MAX, "%s", path) >= OS_PATH_MAX)
        return ENAMETOOLONG;
    struct stat old;
    const bool exists = lstat(path, &old) == 0;
    if (exists && mode == OS_WRITE_NEW)
        return EEXIST;
    const bool keeps_permissions = exists && S_ISREG(old.st_mode) && mode == OS_WRITE_REPLACE;
    int file = mode == OS_WRITE_NEW ? create_unnamed(writer) : -1;
    writer->is_unnamed = file >= 0;
    if (!writer->is_unnamed)
        file = create_temporary(writer, keeps_permissions || mode == OS_WRITE_REPLACE_PRIVATE ? 0600 : 0666);
    if (file < 0)
        return errno;
    /* A file system without permissions may refuse this, which does no harm. */
    if (keeps_permissions)
        (void)fchmod(file, old.st_mode & 0777);
    writer->stream = fdopen(file, "wb");
    if (writer->stream)
        return 0;
    const int error = errno;
    close(file);
    remove_temporary(writer);
    return error;
}

/* For OS_WRITE_NEW an empty file claims the path first, since not every file system has hard links or a
 * rename that refuses to replace. */
static int move_into_place(const OsFileWriter *writer)
{
    if (writer->mode == OS_WRITE_NEW) {
        const int claim = create_exclusively(writer->path, 0666);
        if (claim < 0)
            return errno;
        close(claim);
    }
    if (rename(writer->temporary_path, writer->path) == 0)
        return 0;
    const int error = errno;
    if (writer->mode == OS_WRITE_NEW)
        unlink(writer->path);
    return error;
}

int os_file_writer_commit(const OsFileWriter *writer)
{
    int error = 0;
    /* The write that failed has left its cause in errno. */
    if (ferror(writer->stream))
        error = errno ? errno : EIO;
    if (!error && writer->is_unnamed &&
        (fflush(writer->stream) != 0 ||
         linkat(AT_FDCWD, writer->temporary_path, AT_FDCWD, writer->path, AT_SYMLINK_FOLLOW) != 0))
        error = errno;
    if (fclose(writer->stream) != 0)
        error = errno;
    if (!error && !writer->is_unnamed)
        error = move_into_place(writer);
    if (error)
        remove_temporary(writer);
    return error;
}

void os_file_writer_discard(const OsFileWriter *writer)
{
    fclose(writer->stream);
    remove_temporary(writer);
}

int os_file_write(const char *path, OsWriteMode mode, const void *bytes, size_t size)
{
    /* Writing past this limit raises SIGXFSZ, which would kill the application. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
        return errno;
    if (size > limit.rlim_cur)
        return EFBIG;
    OsFileWriter writer;
    const int error = os_file_writer_open(&writer, path, mode);
    if (error)
        return error;
    fwrite(bytes, 1, size, writer.stream); /* The commit reports a failure. */
    return os_file_writer_commit(&writer);
}
