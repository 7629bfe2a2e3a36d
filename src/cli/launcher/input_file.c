#include "cli/launcher/input_file.h"

#include "os/file.h"
#include "os/process/mapped_file.h"

#include <errno.h>
#include <string.h>

const char *input_file_map(struct input_file *file, const char *path)
{
    const OsPathType type = os_path_type(path);
    if (type == OS_PATH_FOLDER || type == OS_PATH_SPECIAL)
        return type == OS_PATH_FOLDER ? strerror(EISDIR) : "not a regular file";
    FILE *stream = os_file_open(path);
    if (!stream)
        return strerror(errno);
    file->size = os_file_size(stream);
    file->data = file->size ? os_file_map(stream, file->size, false) : NULL;
    const int error = errno;
    fclose(stream);
    if (file->data)
        return NULL;
    return file->size ? strerror(error) : "the file is empty";
}

void input_file_unmap(const struct input_file *file)
{
    os_file_unmap(file->data, file->size);
}
