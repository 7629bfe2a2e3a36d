#include "layer/debugging/shader_dump.h"

#include "layer/core/hash.h"
#include "layer/core/log.h"
#include "os/file_writer.h"

#include <inttypes.h>

uint64_t shader_hash(SpirvWords code)
{
    return hash_bytes(code.words, code.count * sizeof *code.words);
}

void shader_dump(Instance *instance, SpirvWords original, const char *suffix, SpirvWords code)
{
    const char *folder = instance->settings.shader_dump;
    if (!*folder)
        return;
    char path[OS_PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/%016" PRIx64 "%s", folder, shader_hash(original), suffix);
    int error = os_folder_create(folder);
    if (!error)
        error = os_file_write(path, OS_WRITE_REPLACE, code.words, code.count * sizeof *code.words);
    if (error)
        instance_log(instance, COPPICE_LOG_WARNING, "cannot write %s: %s", path, strerror(error));
}
