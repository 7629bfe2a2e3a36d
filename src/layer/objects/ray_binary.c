#include "layer/objects/ray_binary.h"

#include <stdlib.h>
#include <string.h>

/* The data is this name, the number of stages, a first word and a length for each, and their code. */
static const char name[8] = "coppice1";

enum {
    STAGE_COUNT_WORD = sizeof name / sizeof(uint32_t),
    FIRST_RANGE_WORD,
};

VkResult ray_binaries_init(Device *device)
{
    return device_create_table(device, &device->ray_binaries);
}

void ray_binaries_finish(Device *device)
{
    device_free(device, device->ray_binaries);
}

RayBinary *ray_binary_of(const Device *device, VkPipelineBinaryKHR handle)
{
    return device->ray_binaries ? handle_table_find(device->ray_binaries, (uint64_t)handle) : NULL;
}

typedef struct StageCode {
    const RayCode *code;
    uint32_t stage;
} StageCode;

static int compare_code(const void *left, const void *right)
{
    uint64_t a = ((const StageCode *)left)->code->hash, b = ((const StageCode *)right)->code->hash;
    return (a > b) - (a < b);
}

static bool is_first_with_its_code(const StageCode *sorted, uint32_t index)
{
    return index == 0 || compare_code(&sorted[index - 1], &sorted[index]) != 0;
}

static RayBinary *create_from_sorted(const Device *device, uint32_t count, const StageCode *sorted)
{
    const size_t head = FIRST_RANGE_WORD + 2 * (size_t)count;
    uint64_t total = head;
    for (uint32_t i = 0; i < count; i++)
        total += is_first_with_its_code(sorted, i) ? sorted[i].code->count : 0;
    RayBinary *binary = total <= INT32_MAX / sizeof *binary->words
                            ? device_allocate(device, sizeof *binary + (size_t)total * sizeof *binary->words)
                            : NULL;
    if (!binary)
        return NULL;
    memcpy(binary->words, name, sizeof name);
    binary->words[STAGE_COUNT_WORD] = count;
    binary->count = head;
    uint32_t(*ranges)[2] = (void *)&binary->words[FIRST_RANGE_WORD];
    for (uint32_t i = 0; i < count; i++) {
        const RayCode *code = sorted[i].code;
        if (is_first_with_its_code(sorted, i)) {
            memcpy(binary->words + binary->count, code->words, code->count * sizeof *code->words);
            binary->count += code->count;
        }
        ranges[sorted[i].stage][0] = (uint32_t)(binary->count - code->count);
        ranges[sorted[i].stage][1] = (uint32_t)code->count;
    }
    return binary;
}

RayBinary *ray_binary_capture(const Device *device, uint32_t count, RayShader *const *shaders)
{
    StageCode *sorted = device_allocate(device, (count + 1) * sizeof *sorted);
    if (!sorted)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (StageCode){shaders[i]->code, i};
    qsort(sorted, count, sizeof *sorted, compare_code);
    RayBinary *binary = create_from_sorted(device, count, sorted);
    device_free(device, sorted);
    return binary;
}

bool is_ray_binary_data(VkPipelineBinaryDataKHR data)
{
    return data.dataSize >= FIRST_RANGE_WORD * sizeof(uint32_t) && memcmp(data.pData, name, sizeof name) == 0;
}

VkResult ray_binary_create(const Device *device, VkPipelineBinaryDataKHR data,
                           const VkAllocationCallbacks *allocator, VkPipelineBinaryKHR *handle)
{
    *handle = VK_NULL_HANDLE;
    RayBinary *binary = device_allocate_object(device, allocator, sizeof *binary + data.dataSize);
    if (!binary || handle_table_add(device->ray_binaries, (uintptr_t)binary, &binary->entry) != VK_SUCCESS) {
        device_free_object(device, allocator, binary);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    binary->count = data.dataSize / sizeof *binary->words;
    memcpy(binary->words, data.pData, data.dataSize);
    *handle = (VkPipelineBinaryKHR)(uintptr_t)binary;
    return VK_SUCCESS;
}

bool ray_binary_stage(const RayBinary *binary, uint32_t count, uint32_t index, SpirvWords *code)
{
    if (binary->words[STAGE_COUNT_WORD] != count || FIRST_RANGE_WORD + 2 * (uint64_t)count > binary->count)
        return false;
    const uint32_t *range = &binary->words[FIRST_RANGE_WORD + 2 * (size_t)index];
    if ((uint64_t)range[0] + range[1] > binary->count)
        return false;
    *code = (SpirvWords){binary->words + range[0], range[1]};
    return true;
}
