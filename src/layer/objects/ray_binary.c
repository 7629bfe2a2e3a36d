#include "layer/objects/ray_binary.h"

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

static uint32_t first_with_same_code(RayShader *const *shaders, uint32_t index)
{
    uint32_t first = 0;
    while (shaders[first]->code->hash != shaders[index]->code->hash)
        first++;
    return first;
}

RayBinary *ray_binary_capture(const Device *device, uint32_t count, RayShader *const *shaders)
{
    const size_t head = FIRST_RANGE_WORD + 2 * (size_t)count;
    size_t total = head;
    for (uint32_t i = 0; i < count; i++)
        total += first_with_same_code(shaders, i) == i ? shaders[i]->code->count : 0;
    RayBinary *binary =
        total <= UINT32_MAX ? device_allocate(device, sizeof *binary + total * sizeof *binary->words) : NULL;
    if (!binary)
        return NULL;
    memcpy(binary->words, name, sizeof name);
    binary->words[STAGE_COUNT_WORD] = count;
    binary->count = head;
    uint32_t(*ranges)[2] = (void *)&binary->words[FIRST_RANGE_WORD];
    for (uint32_t i = 0; i < count; i++) {
        const RayCode *code = shaders[i]->code;
        const uint32_t first = first_with_same_code(shaders, i);
        ranges[i][0] = first < i ? ranges[first][0] : (uint32_t)binary->count;
        ranges[i][1] = (uint32_t)code->count;
        if (first == i) {
            memcpy(binary->words + binary->count, code->words, code->count * sizeof *code->words);
            binary->count += code->count;
        }
    }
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
