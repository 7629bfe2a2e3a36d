/* Writes a file whole or not at all: the bytes go to a temporary file in the same folder, which is renamed
 * once it is complete. A symbolic link at the path is replaced, not followed. Each int is 0, or an errno
 * value. On Windows a new file always has its folder's permissions. */
#ifndef COPPICE_OS_FILE_WRITER_H
#define COPPICE_OS_FILE_WRITER_H

#include "os/file.h"

typedef enum OsWriteMode {
    OS_WRITE_REPLACE,         /* the new file takes an old one's permissions */
    OS_WRITE_REPLACE_PRIVATE, /* the new file is for this user alone */
    OS_WRITE_NEW,             /* fails with EEXIST if the path is taken */
} OsWriteMode;

/* Past the process's limit on file sizes it fails with EFBIG, and raises no signal. */
int os_file_write(const char *path, OsWriteMode mode, const void *bytes, size_t size);

/* The same, for a caller that needs a stream. That one does get the signal. */
typedef struct OsFileWriter {
    FILE *stream;
    OsWriteMode mode;
    bool is_unnamed; /* on Linux a file for OS_WRITE_NEW has no name in its folder until the commit */
    char path[OS_PATH_MAX], temporary_path[OS_PATH_MAX];
} OsFileWriter;

/* If it succeeds, one of the other two must follow. */
int os_file_writer_open(OsFileWriter *writer, const char *path, OsWriteMode mode);
/* Discards the file if it fails, as it does after an error on the stream. */
int os_file_writer_commit(const OsFileWriter *writer);
void os_file_writer_discard(const OsFileWriter *writer);

#endif
