#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(OS_PATH_MAX >= PATH_MAX, "realpath writes up to PATH_MAX bytes");

const char *os_path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int os_path_make_absolute(const char *path, char absolute[OS_PATH_MAX])
{
    char here[OS_PATH_MAX] = "";
    if (*path != '/' && !getcwd(here, sizeof here))
        return errno;
    return snprintf(absolute, OS_PATH_MAX, "%s%s%s", here, *here ? "/" : "", path) < OS_PATH_MAX
               ? 0
               : ENAMETOOLONG;
}

OsPathType os_path_type(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return OS_PATH_NONE;
    if (S_ISREG(status.st_mode))
        return OS_PATH_FILE;
    return S_ISDIR(status.st_mode) ? OS_PATH_FOLDER : OS_PATH_SPECIAL;
}

bool os_path_is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int os_path_check_writable(const char *path)
{
    return access(path, W_OK) == 0 ? 0 : errno;
}

int os_path_resolve(const char *path, char absolute[OS_PATH_MAX])
{
    return realpath(path, absolute) ? 0 : errno;
}

int os_executable_path(char path[OS_PATH_MAX])
{
    return os_path_resolve("/proc/self/exe", path);
}

static int create_folder(const char *path, mode_t mode)
{
    return mkdir(path, mode) == 0 || errno == EEXIST ? 0 : errno;
}

int os_folder_create(const char *path)
{
    return create_folder(path, 0777);
}

int os_folder_create_private(const char *path)
{
    char parent[OS_PATH_MAX];
    if (snprintf(parent, sizeof parent, "%s", path) >= OS_PATH_MAX)
        return ENAMETOOLONG;
    for (char *slash = strchr(parent, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        create_folder(parent, 0700); /* If it is still missing, the last call fails. */
        *slash = '/';
    }
    return create_folder(path, 0700);
}

FILE *os_file_open(const char *path)
{
    return fopen(path, "rbe");
}

FILE *os_file_create(const char *path)
{
    return fopen(path, "wbe");
}

int os_file_remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno;
}

static int read_open_file(int file, size_t max_size, void **bytes, size_t *size)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    if ((uintmax_t)status.st_size > max_size)
        return EFBIG;
    const size_t length = (size_t)status.st_size;
    char *data = malloc(length ? length : 1);
    if (!data)
        return ENOMEM;
    for (size_t done = 0; done < length;) {
        const ssize_t count = read(file, data + done, length - done);
        if (count <= 0) {
            const int error = count < 0 ? errno : EIO;
            free(data);
            return error;
        }
        done += (size_t)count;
    }
    *bytes = data;
    *size = length;
    return 0;
}

int os_file_read(const char *path, size_t max_size, void **bytes, size_t *size)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno;
    const int error = read_open_file(file, max_size, bytes, size);
    close(file);
    return error;
}
