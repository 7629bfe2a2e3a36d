#include "cli/mesh_io.h"

#include "cli/command.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct source {
    struct aiFile calls;
    FILE *file;
    long start; /* past the mark */
};

FILE *mesh_io_open(const char *path)
{
    FILE *file = fopen(path, "rb");
    char mark[3];
    if (file && (fread(mark, sizeof(mark), 1, file) != 1 || memcmp(mark, "\xef\xbb\xbf", sizeof(mark)) != 0))
        rewind(file);
    return file;
}

static FILE *open_uri(const char *uri)
{
    char *path = allocate(strlen(uri) + 1, 1);
    for (char *next = path; *uri; next++) {
        *next = *uri++;
        if (*next == '%' && isxdigit((unsigned char)uri[0]) && isxdigit((unsigned char)uri[1])) {
            *next = (char)strtol((char[]){uri[0], uri[1], '\0'}, NULL, 16);
            uri += 2;
        }
    }
    FILE *file = mesh_io_open(path);
    free(path);
    return file;
}

static size_t read_source(struct aiFile *calls, char *bytes, size_t size, size_t count)
{
    return fread(bytes, size, count, ((struct source *)calls)->file);
}

static size_t tell_source(struct aiFile *calls)
{
    const struct source *source = (struct source *)calls;
    return (size_t)(ftell(source->file) - source->start);
}

static size_t measure_source(struct aiFile *calls)
{
    const struct source *source = (struct source *)calls;
    struct stat status;
    return fstat(fileno(source->file), &status) == 0 ? (size_t)(status.st_size - source->start) : 0;
}

static enum aiReturn seek_source(struct aiFile *calls, size_t offset, enum aiOrigin origin)
{
    const struct source *source = (struct source *)calls;
    const int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(source->file, (long)offset + (whence == SEEK_SET ? source->start : 0), whence) == 0
               ? aiReturn_SUCCESS
               : aiReturn_FAILURE;
}

static struct aiFile *open_source(struct aiFileIO *io, const char *path, const char *mode)
{
    (void)io, (void)mode;
    FILE *file = mesh_io_open(path);
    if (!file)
        file = open_uri(path);
    if (!file)
        return NULL;
    struct source *source = allocate(1, sizeof(*source));
    *source = (struct source){
        {.ReadProc = read_source,
         .TellProc = tell_source,
         .FileSizeProc = measure_source,
         .SeekProc = seek_source},
        file,
        ftell(file),
    };
    return &source->calls;
}

static void close_source(struct aiFileIO *io, struct aiFile *calls)
{
    (void)io;
    fclose(((struct source *)calls)->file);
    free(calls);
}

struct aiFileIO mesh_io(void)
{
    return (struct aiFileIO){.OpenProc = open_source, .CloseProc = close_source};
}
