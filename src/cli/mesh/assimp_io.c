#include "cli/mesh/assimp_io.h"

#include "cli/common/command.h"
#include "cli/mesh/keyword_mask.h"
#include "os/file.h"
#include "os/process/mapped_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct source {
    struct aiFile calls;
    FILE *file;
    long start;   /* past the mark */
    size_t size;  /* with the mark */
    char *masked; /* a private mapping that `file` reads, or null */
};

FILE *assimp_io_open(const char *path)
{
    FILE *file = os_file_open(path);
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
    FILE *file = assimp_io_open(path);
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
    return source->size ? source->size - (size_t)source->start : 0;
}

static enum aiReturn seek_source(struct aiFile *calls, size_t offset, enum aiOrigin origin)
{
    const struct source *source = (struct source *)calls;
    const int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(source->file, (long)offset + (whence == SEEK_SET ? source->start : 0), whence) == 0
               ? aiReturn_SUCCESS
               : aiReturn_FAILURE;
}

static void mask_source(struct source *source, const char *path)
{
    source->masked = os_file_map(source->file, source->size, true);
    if (!source->masked)
        fail("%s: %s", path, strerror(errno));
    keyword_mask_apply(path, source->masked, source->size);
    fclose(source->file);
    source->file = fmemopen(source->masked, source->size, "rb");
    if (!source->file || fseek(source->file, source->start, SEEK_SET) != 0)
        fail("%s: %s", path, strerror(errno));
}

static struct aiFile *open_source(struct aiFileIO *io, const char *path, const char *mode)
{
    (void)io, (void)mode;
    FILE *file = assimp_io_open(path);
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
        os_file_size(file),
        NULL,
    };
    if (source->size && keyword_mask_is_needed(path))
        mask_source(source, path);
    return &source->calls;
}

static void close_source(struct aiFileIO *io, struct aiFile *calls)
{
    (void)io;
    struct source *source = (struct source *)calls;
    fclose(source->file);
    if (source->masked)
        os_file_unmap(source->masked, source->size);
    free(source);
}

struct aiFileIO assimp_io(void)
{
    return (struct aiFileIO){.OpenProc = open_source, .CloseProc = close_source};
}
