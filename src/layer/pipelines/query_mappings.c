#include "layer/pipelines/query_mappings.h"

#include "layer/core/chain.h"
#include "layer/core/newer_vulkan.h"
#include "spirv/heap.h"

#define MAPPING_INFO VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT

typedef VkDescriptorSetAndBindingMappingEXT Mapping;
typedef VkShaderDescriptorSetAndBindingMappingInfoEXT MappingInfo;

static const Mapping *find_mapping(const MappingInfo *info, SpirvBinding at, uint32_t resource)
{
    for (uint32_t i = 0; i < info->mappingCount; i++) {
        const Mapping *each = &info->pMappings[i];
        if (each->descriptorSet == at.set && at.binding >= each->firstBinding &&
            at.binding - each->firstBinding < each->bindingCount && each->resourceMask & resource)
            return each;
    }
    return NULL;
}

/* The part of a mapping that is for one binding, as a read-only storage buffer. */
static Mapping single_buffer_mapping(Mapping mapping, uint32_t binding)
{
    const uint32_t skipped = binding - mapping.firstBinding;
    VkDescriptorMappingSourceDataEXT *data = &mapping.sourceData;
    if (mapping.source == VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT)
        data->constantOffset.heapOffset += skipped * data->constantOffset.heapArrayStride;
    else if (mapping.source == VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT)
        data->pushIndex.heapOffset += skipped * data->pushIndex.heapArrayStride;
    else if (mapping.source == VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT)
        data->indirectIndex.heapOffset += skipped * data->indirectIndex.heapArrayStride;
    else if (mapping.source == VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT)
        data->indirectIndexArray.addressOffset += skipped * (uint32_t)sizeof(uint32_t);
    mapping.firstBinding = binding;
    mapping.bindingCount = 1;
    mapping.resourceMask = SPIRV_RESOURCE_READ_ONLY_BUFFER;
    return mapping;
}

/* Gives each binding of TLASes, or each other one, a mapping of its own unless it has one by now. */
static void add_single_mappings(const MappingInfo *original, const SpirvBinding *bindings, size_t count,
                                bool of_tlases, Mapping *mappings, uint32_t *mapping_count)
{
    for (size_t i = 0; i < count; i++) {
        const MappingInfo so_far = {.mappingCount = *mapping_count, .pMappings = mappings};
        const Mapping *found = find_mapping(
            original, bindings[i], of_tlases ? SPIRV_RESOURCE_TLAS : SPIRV_RESOURCE_READ_ONLY_BUFFER);
        if (found && bindings[i].is_tlas == of_tlases &&
            !find_mapping(&so_far, bindings[i], SPIRV_RESOURCE_READ_ONLY_BUFFER))
            mappings[(*mapping_count)++] = single_buffer_mapping(*found, bindings[i].binding);
    }
}

static bool tlases_are_mapped_as_buffers(const MappingInfo *info, const SpirvBinding *bindings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bindings[i].is_tlas && find_mapping(info, bindings[i], SPIRV_RESOURCE_TLAS) !=
                                       find_mapping(info, bindings[i], SPIRV_RESOURCE_READ_ONLY_BUFFER))
            return false;
    return true;
}

static void remap_buffers(Arena *arena, MappingInfo *info, const SpirvBinding *bindings, size_t count)
{
    Mapping *mappings = arena_allocate(arena, (info->mappingCount + count) * sizeof *mappings);
    if (!mappings)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < info->mappingCount; i++) {
        mappings[kept] = info->pMappings[i];
        mappings[kept].resourceMask &=
            SPIRV_RESOURCE_ANY & ~(SPIRV_RESOURCE_TLAS | SPIRV_RESOURCE_READ_ONLY_BUFFER);
        kept += mappings[kept].resourceMask != 0;
    }
    add_single_mappings(info, bindings, count, true, mappings, &kept);
    add_single_mappings(info, bindings, count, false, mappings, &kept);
    info->mappingCount = kept;
    info->pMappings = mappings;
}

VkResult query_mappings_translate(Arena *arena, void *head, SpirvWords code)
{
    const MappingInfo *original = chain_find(head, MAPPING_INFO);
    if (!original)
        return VK_SUCCESS;
    const VkAllocationCallbacks *allocator = host_callbacks(arena->allocator);
    SpirvResult listed;
    const SpirvStatus status = spirv_list_buffer_bindings(code, allocator, &listed);
    const SpirvBinding *bindings = (const SpirvBinding *)listed.words;
    const size_t count = listed.count * sizeof *listed.words / sizeof *bindings;
    MappingInfo *edited = tlases_are_mapped_as_buffers(original, bindings, count)
                              ? NULL
                              : chain_edit(arena, head, MAPPING_INFO);
    if (edited)
        remap_buffers(arena, edited, bindings, count);
    spirv_result_free(&listed, allocator);
    return status == SPIRV_OUT_OF_MEMORY || arena->failed ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}
