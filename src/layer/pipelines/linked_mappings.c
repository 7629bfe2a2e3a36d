#include "layer/pipelines/linked_mappings.h"

#include <stdlib.h>

static VkDescriptorSetAndBindingMappingEXT whole_heap(uint32_t binding, uint32_t stride,
                                                      const VkSamplerCreateInfo *sampler)
{
    return (VkDescriptorSetAndBindingMappingEXT){
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
        .firstBinding = binding,
        .bindingCount = 1,
        .resourceMask = SPIRV_RESOURCE_ANY & ~SPIRV_RESOURCE_TLAS,
        .source = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT,
        .sourceData.constantOffset = {.heapArrayStride = stride, .pEmbeddedSampler = sampler},
    };
}

static int compare_samplers(const void *left, const void *right)
{
    const EmbeddedSampler *a = *(const EmbeddedSampler *const *)left,
                          *b = *(const EmbeddedSampler *const *)right;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static uint32_t sampler_count_of(const RayShader *shader)
{
    return shader->mappings ? shader->mappings->sampler_count : 0;
}

SpirvHeaps linked_heap_strides(const Device *device)
{
    const VkPhysicalDeviceDescriptorHeapPropertiesEXT *limits = &device->physical->heap_properties;
    return (SpirvHeaps){.strides = {[SPIRV_HEAP_BUFFERS] = (uint32_t)limits->bufferDescriptorAlignment,
                                    [SPIRV_HEAP_IMAGES] = (uint32_t)limits->imageDescriptorAlignment,
                                    [SPIRV_HEAP_SAMPLERS] = (uint32_t)limits->samplerDescriptorAlignment}};
}

const LinkedMappings *linked_mappings_create(Arena *arena, const Device *device, const RayPipeline *pipeline)
{
    size_t most = SPIRV_FIRST_EMBEDDED_SAMPLER;
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        most += sampler_count_of(pipeline->shaders[i]);
    VkDescriptorSetAndBindingMappingEXT *mappings = arena_allocate(arena, most * sizeof *mappings);
    uint64_t *hashes = arena_allocate(arena, most * sizeof *hashes);
    const EmbeddedSampler **samplers = arena_allocate(arena, most * sizeof(EmbeddedSampler *));
    if (arena->failed)
        return NULL;

    size_t sampler_count = 0;
    for (uint32_t i = 0; i < pipeline->shader_count; i++)
        for (uint32_t j = 0; j < sampler_count_of(pipeline->shaders[i]); j++)
            samplers[sampler_count++] = &pipeline->shaders[i]->mappings->samplers[j];
    qsort(samplers, sampler_count, sizeof(EmbeddedSampler *), compare_samplers);

    SpirvHeaps heaps = linked_heap_strides(device);
    heaps.embedded_samplers = hashes;
    uint32_t count = 0;
    for (; count < SPIRV_FIRST_EMBEDDED_SAMPLER; count++)
        mappings[count] = whole_heap(count, heaps.strides[count], NULL);
    for (size_t i = 0; i < sampler_count; i++) {
        if (i && samplers[i]->hash == samplers[i - 1]->hash)
            continue;
        hashes[heaps.embedded_sampler_count++] = samplers[i]->hash;
        mappings[count] = whole_heap(count, heaps.strides[SPIRV_HEAP_IMAGES], &samplers[i]->info);
        count++;
    }
    const LinkedMappings linked = {
        heaps, {VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, NULL, count, mappings}};
    return arena_copy(arena, &linked, sizeof linked);
}
