#include "coppice/lower.h"
#include "cli/client/instance.h"
#include "cli/common/command.h"
#include "cli/common/output.h"
#include "cli/launcher/input_file.h"
#include "cli/launcher/subcommands.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: coppice lower [OPTION]... IN.spv -o OUT.spv\n"
    "Replace the ray queries of a SPIR-V module with Coppice's traversal, for a program that uses the\n"
    "library without the layer. Each acceleration structure descriptor becomes a storage buffer.\n\n"
    "  -o, --output SPV where to save the result\n" DEVICE_HELP
    "                   (also check that the library runs on it; the result is the same for all)\n"
    "  --help           print this text\n";

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"device", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static uint32_t swap_bytes(uint32_t word)
{
    return (word << 24) | ((word & 0xff00u) << 8) | ((word >> 8) & 0xff00u) | (word >> 24);
}

/* For the caller to free. SPIR-V files may have either byte order, and Vulkan takes only the host's. */
static uint32_t *read_module(const char *path, size_t *size)
{
    struct input_file file;
    const char *error = input_file_map(&file, path);
    if (error)
        fail("%s: %s", path, error);
    const uint32_t first = file.size >= sizeof(first) ? *(const uint32_t *)file.data : 0;
    if (first != SpvMagicNumber && swap_bytes(first) != SpvMagicNumber)
        fail("%s: not a SPIR-V binary, as glslang, 'dxc -spirv' or 'slangc -target spirv' writes", path);

    uint32_t *words = memcpy(allocate(1, file.size), file.data, file.size);
    for (size_t i = 0; first != SpvMagicNumber && i < file.size / sizeof(*words); i++)
        words[i] = swap_bytes(words[i]);
    *size = file.size;
    input_file_unmap(&file);
    return words;
}

static void require_library_on(const char *device)
{
    struct instance instance = instance_create(PROVIDER_DRIVER);
    const struct physical_device *chosen = instance_choose_device(&instance, device);
    const char *missing = coppice_missing_requirement(instance.handle, chosen->handle, vkGetInstanceProcAddr);
    if (missing)
        fail("%s lacks %s", chosen->properties.deviceName, missing);
    instance_destroy(&instance);
}

static void print_refusal(void *path, CoppiceLogLevel level, const char *line)
{
    (void)level;
    fprintf(stderr, "coppice: %s: %s\n", (const char *)path, line);
}

int command_lower(int argc, char **argv)
{
    const char *output_path = NULL, *device = NULL;
    for (int option; (option = next_option(argc, argv, "ho:", options, help)) != -1;)
        *(option == 'o' ? &output_path : &device) = optarg;
    const char *path = optional_operand(argc, argv);
    if (!path || !output_path)
        fail_usage("lower needs %s; see 'coppice lower --help'", path ? "-o and an output file" : "a file");

    CoppiceLowerInfo info = {.size = sizeof(info), .log = print_refusal, .log_user = (void *)path};
    uint32_t *words = read_module(path, &info.code_size);
    info.code = words;
    output_require_file(output_path, path);
    if (device)
        require_library_on(device);

    CoppiceSpirv lowered;
    const VkResult result = coppice_lower_spirv(&info, &lowered);
    free(words);
    if (result != VK_SUCCESS)
        return STATUS_FAILURE;
    const struct output output = output_open(output_path);
    output_close(&output, fwrite(lowered.code, lowered.code_size, 1, output.file) == 1);
    coppice_spirv_free(&lowered, NULL);
    return 0;
}
