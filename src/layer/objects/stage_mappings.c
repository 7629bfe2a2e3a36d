#include "layer/objects/stage_mappings.h"

#include "layer/core/chain.h"
#include "layer/core/hash.h"

#define SOURCE(name) VK_DESCRIPTOR_MAPPING_SOURCE_##name##_EXT

/* The sizes are of what follows pNext, without the padding, so that equal samplers have equal hashes. */
static const struct {
    VkStructureType type;
    size_t size;
} sampler_structs[SAMPLER_CHAIN_LENGTH] = {
    {VK_STRUCTURE_TYPE_SAMPLER_REDUCTION_MODE_CREATE_INFO, sizeof(VkSamplerReductionMode)},
    {VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, sizeof(VkSamplerYcbcrConversion)},
    {VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT,
     sizeof(VkClearColorValue) + sizeof(VkFormat)},
    {VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_INDEX_CREATE_INFO_EXT, sizeof(uint32_t)},
    {VK_STRUCTURE_TYPE_SAMPLER_BORDER_COLOR_COMPONENT_MAPPING_CREATE_INFO_EXT,
     sizeof(VkComponentMapping) + sizeof(VkBool32)},
};

static void copy_sampler(EmbeddedSampler *copy, const VkSamplerCreateInfo *info)
{
    const size_t head = sizeof(VkBaseInStructure);
    copy->info = *info;
    copy->info.pNext = NULL;
    copy->hash = hash_append_bytes(0, (const char *)info + head, sizeof *info - head);
    for (size_t i = 0; i < SAMPLER_CHAIN_LENGTH; i++) {
        const char *node = chain_find(info->pNext, sampler_structs[i].type);
        if (!node)
            continue;
        memcpy(&copy->chain[i], node, head + sampler_structs[i].size);
        copy->chain[i].pNext = copy->info.pNext;
        copy->info.pNext = &copy->chain[i];
        copy->hash = hash_append_bytes(hash_append(copy->hash, i), node + head, sampler_structs[i].size);
    }
    copy->hash = copy->hash ? copy->hash : 1;
}

static SpirvPlace in_push_data(uint32_t offset)
{
    return (SpirvPlace){SPIRV_IN_PUSH_DATA, offset, 0};
}

static SpirvPlace at_pushed_address(uint32_t push_offset, uint32_t offset)
{
    return (SpirvPlace){SPIRV_AT_PUSHED_ADDRESS, offset, push_offset};
}

static SpirvPlace in_record(uint32_t offset)
{
    return (SpirvPlace){SPIRV_IN_SHADER_RECORD, offset, 0};
}

/* For the sources that lead to descriptors. Returns the embedded sampler, if any. */
static const VkSamplerCreateInfo *read_heap_source(const VkDescriptorSetAndBindingMappingEXT *from,
                                                   SpirvMapping *to)
{
    switch (from->source) {
    case SOURCE(HEAP_WITH_CONSTANT_OFFSET): {
        const VkDescriptorMappingSourceConstantOffsetEXT *data = &from->sourceData.constantOffset;
        to->resource = (SpirvHeapOffset){.offset = data->heapOffset, .array_stride = data->heapArrayStride};
        to->sampler = (SpirvHeapOffset){.offset = data->samplerHeapOffset,
                                        .array_stride = data->samplerHeapArrayStride};
        return data->pEmbeddedSampler;
    }
    case SOURCE(HEAP_WITH_PUSH_INDEX): {
        const VkDescriptorMappingSourcePushIndexEXT *data = &from->sourceData.pushIndex;
        to->resource = (SpirvHeapOffset){in_push_data(data->pushOffset), data->heapOffset,
                                         data->heapIndexStride, data->heapArrayStride};
        to->sampler = (SpirvHeapOffset){in_push_data(data->samplerPushOffset), data->samplerHeapOffset,
                                        data->samplerHeapIndexStride, data->samplerHeapArrayStride};
        to->has_combined_index = data->useCombinedImageSamplerIndex;
        return data->pEmbeddedSampler;
    }
    case SOURCE(HEAP_WITH_INDIRECT_INDEX): {
        const VkDescriptorMappingSourceIndirectIndexEXT *data = &from->sourceData.indirectIndex;
        to->resource = (SpirvHeapOffset){at_pushed_address(data->pushOffset, data->addressOffset),
                                         data->heapOffset, data->heapIndexStride, data->heapArrayStride};
        to->sampler = (SpirvHeapOffset){
            at_pushed_address(data->samplerPushOffset, data->samplerAddressOffset), data->samplerHeapOffset,
            data->samplerHeapIndexStride, data->samplerHeapArrayStride};
        to->has_combined_index = data->useCombinedImageSamplerIndex;
        return data->pEmbeddedSampler;
    }
    case SOURCE(HEAP_WITH_INDIRECT_INDEX_ARRAY): {
        const VkDescriptorMappingSourceIndirectIndexArrayEXT *data = &from->sourceData.indirectIndexArray;
        to->kind = SPIRV_MAPS_INDEX_ARRAY;
        to->resource = (SpirvHeapOffset){at_pushed_address(data->pushOffset, data->addressOffset),
                                         data->heapOffset, data->heapIndexStride, 0};
        to->sampler =
            (SpirvHeapOffset){at_pushed_address(data->samplerPushOffset, data->samplerAddressOffset),
                              data->samplerHeapOffset, data->samplerHeapIndexStride, 0};
        to->has_combined_index = data->useCombinedImageSamplerIndex;
        return data->pEmbeddedSampler;
    }
    case SOURCE(HEAP_WITH_SHADER_RECORD_INDEX): {
        const VkDescriptorMappingSourceShaderRecordIndexEXT *data = &from->sourceData.shaderRecordIndex;
        to->resource = (SpirvHeapOffset){in_record(data->shaderRecordOffset), data->heapOffset,
                                         data->heapIndexStride, data->heapArrayStride};
        to->sampler = (SpirvHeapOffset){in_record(data->samplerShaderRecordOffset), data->samplerHeapOffset,
                                        data->samplerHeapIndexStride, data->samplerHeapArrayStride};
        to->has_combined_index = data->useCombinedImageSamplerIndex;
        return data->pEmbeddedSampler;
    }
    default:
        return NULL;
    }
}

static void map_to_memory(SpirvMapping *to, SpirvMappingKind kind, SpirvPlace place)
{
    to->kind = kind;
    to->resource.place = place;
}

static void read_memory_source(const VkDescriptorSetAndBindingMappingEXT *from, SpirvMapping *to)
{
    const VkDescriptorMappingSourceDataEXT *data = &from->sourceData;
    switch (from->source) {
    case SOURCE(RESOURCE_HEAP_DATA):
        map_to_memory(to, SPIRV_MAPS_HEAP_DATA, in_push_data(data->heapData.pushOffset));
        to->resource.offset = data->heapData.heapOffset;
        break;
    case SOURCE(PUSH_DATA):
        map_to_memory(to, SPIRV_MAPS_DATA, in_push_data(data->pushDataOffset));
        break;
    case SOURCE(SHADER_RECORD_DATA):
        map_to_memory(to, SPIRV_MAPS_DATA, in_record(data->shaderRecordDataOffset));
        break;
    case SOURCE(PUSH_ADDRESS):
        map_to_memory(to, SPIRV_MAPS_ADDRESS, in_push_data(data->pushAddressOffset));
        break;
    case SOURCE(INDIRECT_ADDRESS):
        map_to_memory(
            to, SPIRV_MAPS_ADDRESS,
            at_pushed_address(data->indirectAddress.pushOffset, data->indirectAddress.addressOffset));
        break;
    case SOURCE(SHADER_RECORD_ADDRESS):
        map_to_memory(to, SPIRV_MAPS_ADDRESS, in_record(data->shaderRecordAddressOffset));
        break;
    default:
        break;
    }
}

static const VkSamplerCreateInfo *read_mapping(const VkDescriptorSetAndBindingMappingEXT *from,
                                               SpirvMapping *to)
{
    *to = (SpirvMapping){from->descriptorSet, from->firstBinding, from->bindingCount, from->resourceMask,
                         .kind = SPIRV_MAPS_DESCRIPTORS};
    read_memory_source(from, to);
    const VkSamplerCreateInfo *sampler = read_heap_source(from, to);
    return from->resourceMask & (SPIRV_RESOURCE_SAMPLER | SPIRV_RESOURCE_COMBINED_IMAGE) ? sampler : NULL;
}

VkResult stage_mappings_copy(const Device *device, const VkPipelineShaderStageCreateInfo *stage,
                             StageMappings **copy)
{
    *copy = NULL;
    const VkShaderDescriptorSetAndBindingMappingInfoEXT *info =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT);
    if (!info)
        return VK_SUCCESS;
    size_t size = sizeof **copy;
    for (uint32_t i = 0; i < info->mappingCount; i++)
        size += sizeof(SpirvMapping) +
                (read_mapping(&info->pMappings[i], &(SpirvMapping){0}) ? sizeof(EmbeddedSampler) : 0);
    StageMappings *all = *copy = device_allocate(device, size);
    if (!all)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    all->samplers = (EmbeddedSampler *)(all->mappings + info->mappingCount);
    for (; all->count < info->mappingCount; all->count++) {
        SpirvMapping *mapping = &all->mappings[all->count];
        const VkSamplerCreateInfo *sampler = read_mapping(&info->pMappings[all->count], mapping);
        if (!sampler)
            continue;
        copy_sampler(&all->samplers[all->sampler_count], sampler);
        mapping->embedded_sampler = all->samplers[all->sampler_count++].hash;
        mapping->converts_ycbcr =
            chain_find(sampler, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO) != NULL;
    }
    return VK_SUCCESS;
}
