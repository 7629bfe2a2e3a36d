/* Paths, folders and plain files. A function that returns int returns 0, or an errno value. No child
 * process inherits a file that is opened here. On Windows, all text in src/os is UTF-8. */
#ifndef COPPICE_OS_FILE_H
#define COPPICE_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum {
    /* In bytes, with the terminator: Linux's PATH_MAX. */
    OS_PATH_MAX = 4096
};

typedef enum OsPathType {
    OS_PATH_NONE, /* nothing is there, or it cannot be reached: errno says which */
    OS_PATH_FILE,
    OS_PATH_FOLDER,
    OS_PATH_SPECIAL, /* a pipe, a socket or a device */
} OsPathType;

/* What follows the last separator. '/' is one on every system. */
const char *os_path_file_name(const char *path);

/* From the working directory. The path need not exist. */
int os_path_make_absolute(const char *path, char absolute[OS_PATH_MAX]);

/* These four follow symbolic links. */
OsPathType os_path_type(const char *path);
bool os_path_is_same_file(const char *path, const char *other);
int os_path_check_writable(const char *path);
int os_path_resolve(const char *path, char absolute[OS_PATH_MAX]);

int os_executable_path(char path[OS_PATH_MAX]);

/* Its parent must exist. It is no error if the folder does too. */
int os_folder_create(const char *path);
/* Creates the missing parents too, all for this user alone. */
int os_folder_create_private(const char *path);

/* A binary stream, or NULL with the cause in errno. */
FILE *os_file_open(const char *path);
/* The same for writing, through symbolic links. It creates or empties the file at once, and may wait on a
 * pipe. file_writer.h replaces a file safely. */
FILE *os_file_create(const char *path);

int os_file_remove(const char *path);

/* Reads a whole regular file of up to `max_size` bytes into memory that the caller frees. Never waits on a
 * pipe. */
int os_file_read(const char *path, size_t max_size, void **bytes, size_t *size);

#endif
