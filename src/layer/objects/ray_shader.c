#include "layer/objects/ray_shader.h"

#include "layer/core/hash.h"
#include "layer/core/hook.h"

VkResult ray_modules_init(Device *device)
{
    return device_create_table(device, &device->ray_modules);
}

void ray_modules_finish(Device *device)
{
    device_free(device, device->ray_modules);
}

uint64_t ray_code_hash(SpirvWords words)
{
    return hash_append_bytes(0, words.words, words.count * sizeof *words.words);
}

RayCode *ray_code_create(const Device *device, SpirvWords words)
{
    const size_t size = words.count * sizeof *words.words;
    RayCode *code = device_allocate(device, sizeof *code + size);
    if (!code)
        return NULL;
    code->references = 1;
    code->hash = ray_code_hash(words);
    code->count = words.count;
    memcpy(code->words, words.words, size);
    return code;
}

void ray_code_release(const Device *device, RayCode *code)
{
    if (code && !--code->references)
        device_free(device, code);
}

VkResult ray_module_add(const Device *device, VkShaderModule module, SpirvWords words)
{
    RayCode *code = ray_code_create(device, words);
    if (code && handle_table_add(device->ray_modules, (uint64_t)module, &code->entry) == VK_SUCCESS)
        return VK_SUCCESS;
    ray_code_release(device, code);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

RayCode *ray_module_code(const Device *device, VkShaderModule module)
{
    return handle_table_find(device->ray_modules, (uint64_t)module);
}

/* Bytes of the specialization data that no constant reads are left out: they may be padding. */
static uint64_t hash_shader(const RayShader *shader)
{
    const VkSpecializationInfo *constants = &shader->specialization;
    uint64_t hash = hash_append(shader->code->hash, shader->spirv.stage);
    hash = hash_append_bytes(hash, shader->spirv.entry_point, strlen(shader->spirv.entry_point));
    for (uint32_t i = 0; i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
        hash = hash_append(hash, entry->constantID);
        if (entry->offset <= constants->dataSize && entry->size <= constants->dataSize - entry->offset)
            hash = hash_append_bytes(hash, (const char *)constants->pData + entry->offset, entry->size);
    }
    if (shader->mappings)
        hash = hash_append_bytes(hash, shader->mappings->mappings,
                                 shader->mappings->count * sizeof(SpirvMapping));
    return hash ? hash : 1;
}

static char *append(char *end, const void *bytes, size_t size)
{
    return size ? (char *)memcpy(end, bytes, size) + size : end;
}

RayShader *ray_shader_create(const Device *device, const VkPipelineShaderStageCreateInfo *stage,
                             RayCode *code)
{
    const VkSpecializationInfo constants =
        stage->pSpecializationInfo ? *stage->pSpecializationInfo : (VkSpecializationInfo){0};
    const size_t entries_size = constants.mapEntryCount * sizeof *constants.pMapEntries;
    const size_t name_size = strlen(stage->pName) + 1;
    RayShader *shader =
        device_allocate(device, sizeof *shader + entries_size + constants.dataSize + name_size);
    if (!shader || stage_mappings_copy(device, stage, &shader->mappings) != VK_SUCCESS) {
        device_free(device, shader);
        return NULL;
    }
    char *data = append((char *)shader->entries, constants.pMapEntries, entries_size);
    char *name = append(data, constants.pData, constants.dataSize);
    append(name, stage->pName, name_size);

    code->references++;
    shader->references = 1;
    shader->code = code;
    shader->specialization =
        (VkSpecializationInfo){constants.mapEntryCount, shader->entries, constants.dataSize, data};
    shader->spirv = (SpirvRayShader){.stage = stage->stage,
                                     .code = {code->words, code->count},
                                     .entry_point = name,
                                     .specialization = &shader->specialization,
                                     .mappings = shader->mappings ? shader->mappings->mappings : NULL,
                                     .mapping_count = shader->mappings ? shader->mappings->count : 0};
    shader->spirv.hash = hash_shader(shader);
    return shader;
}

void ray_shader_release(const Device *device, RayShader *shader)
{
    if (!shader || --shader->references)
        return;
    spirv_prepared_shader_free(shader->spirv.prepared, host_callbacks(&device->allocator));
    ray_code_release(device, shader->code);
    device_free(device, shader->mappings);
    device_free(device, shader);
}

static VKAPI_ATTR void VKAPI_CALL destroy_module(VkDevice handle, VkShaderModule module,
                                                 const VkAllocationCallbacks *allocator)
{
    const Device *device = device_of(handle);
    ray_code_release(device, handle_table_take(device->ray_modules, (uint64_t)module));
    device->next.DestroyShaderModule(handle, module, allocator);
}

const Hook ray_module_hooks[] = {
    HOOK(vkDestroyShaderModule, destroy_module),
    {0},
};
