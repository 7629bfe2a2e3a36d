#include "support/system.h"

#include "os/process/folder_list.h"

#include <string.h>

typedef struct Search {
    const char *folder, *suffix;
    char *path;
    size_t count;
} Search;

static void count_file(void *user, const char *name)
{
    Search *search = user;
    const size_t length = strlen(name), suffix_length = strlen(search->suffix);
    if (strspn(name, ".") == length || length < suffix_length ||
        strcmp(name + length - suffix_length, search->suffix) != 0)
        return;
    search->count++;
    if (search->path)
        snprintf(search->path, OS_PATH_MAX, "%s/%s", search->folder, name);
}

size_t count_files(const char *folder, const char *suffix, char path[OS_PATH_MAX])
{
    Search search = {folder, suffix, path, 0};
    os_folder_list(folder, count_file, &search);
    return search.count;
}

int run_this_program(const char *arguments, char *output, size_t capacity)
{
    char path[OS_PATH_MAX], command[2 * OS_PATH_MAX];
    if (os_executable_path(path) != 0)
        return -1;
    /* cmd.exe drops the outer quotes. */
    snprintf(command, sizeof command, ON_WINDOWS ? "\"\"%s\" %s 2>&1\"" : "'%s' %s 2>&1", path, arguments);
    FILE *program = popen(command, "r");
    if (!program)
        return -1;
    output[fread(output, 1, capacity - 1, program)] = '\0';
    const int status = pclose(program);
    return ON_WINDOWS ? status : status & 0xff ? -1 : status >> 8;
}
