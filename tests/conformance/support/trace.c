#include "trace.h"

#include <math.h>

#include "query_comp.h"

enum {
    BUFFER_BINDINGS = 4,
    MAX_DETAILED_RAYS = 1024
};

Ray ray(Vec origin, Vec direction)
{
    return (Ray){.origin = origin,
                 .direction = direction,
                 .t_max = INFINITY,
                 .mask = 0xFF,
                 .accept = ~0u,
                 .aabb_t = 1};
}

Ray list_all_hits(Ray ray)
{
    ray.flags = RAY_NO_OPAQUE;
    ray.accept = 0;
    return ray;
}

Shader query_shader(void)
{
    return SHADER(query_comp);
}

static VkDescriptorPoolSize set_contents(uint32_t set)
{
    return set ? (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1}
               : (VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BUFFER_BINDINGS};
}

VkDescriptorSetLayout trace_set_layout(uint32_t set)
{
    if (!device.set_layouts[set]) {
        VkDescriptorSetLayoutBinding bindings[BUFFER_BINDINGS];
        for (uint32_t i = 0; i < BUFFER_BINDINGS; i++)
            bindings[i] =
                (VkDescriptorSetLayoutBinding){i, set_contents(set).type, 1, VK_SHADER_STAGE_ALL, NULL};
        const VkDescriptorSetLayoutCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = set_contents(set).descriptorCount,
            .pBindings = bindings,
        };
        CHECK_ALLOCATING(vkCreateDescriptorSetLayout(device.handle, &info, NULL, &device.set_layouts[set]));
    }
    return device.set_layouts[set];
}

VkPipelineLayout trace_pipeline_layout(void)
{
    if (!device.pipeline_layout) {
        const VkPipelineLayoutCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
            .setLayoutCount = 2,
            .pSetLayouts = (VkDescriptorSetLayout[]){trace_set_layout(0), trace_set_layout(1)},
        };
        CHECK(vkCreatePipelineLayout(device.handle, &info, NULL, &device.pipeline_layout));
    }
    return device.pipeline_layout;
}

static void destroy_module(void *module)
{
    vkDestroyShaderModule(device.handle, *(VkShaderModule *)module, device.allocator);
}

VkShaderModule shader_module(Shader shader)
{
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = shader.size, .pCode = shader.code};
    VkShaderModule module;
    CHECK_ALLOCATING(vkCreateShaderModule(device.handle, &info, device.allocator, &module));
    DEFER_HANDLE(destroy_module, module);
    return module;
}

VkPipeline compute_pipeline(Shader shader)
{
    VkPipeline *pipeline = cached_pipeline(shader.code);
    if (!*pipeline) {
        const VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
            .stage =
                {
                    .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                    .module = shader_module(shader),
                    .pName = "main",
                },
            .layout = trace_pipeline_layout(),
        };
        CHECK_ALLOCATING(vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, NULL, pipeline));
    }
    return *pipeline;
}

static void destroy_descriptor_pool(void *pool)
{
    vkDestroyDescriptorPool(device.handle, *(VkDescriptorPool *)pool, NULL);
}

/* A new set, all written from the buffers or from the chain. */
static VkDescriptorSet written_set(uint32_t index, const VkDescriptorBufferInfo *buffers, const void *chain)
{
    const VkDescriptorPoolSize contents = set_contents(index);
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = 1,
                                             .pPoolSizes = &contents};
    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorSetCount = 1,
        .pSetLayouts = (VkDescriptorSetLayout[]){trace_set_layout(index)},
    };
    CHECK_ALLOCATING(vkCreateDescriptorPool(device.handle, &pool, NULL, &info.descriptorPool));
    DEFER_HANDLE(destroy_descriptor_pool, info.descriptorPool);
    VkDescriptorSet set;
    CHECK(vkAllocateDescriptorSets(device.handle, &info, &set));

    for (uint32_t i = 0; i < contents.descriptorCount; i++) {
        const VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .pNext = chain,
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = contents.type,
            .pBufferInfo = buffers ? &buffers[i] : NULL,
        };
        vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
    }
    return set;
}

VkDescriptorSet tlas_descriptor_set(const AccelStruct *tlas)
{
    const VkWriteDescriptorSetAccelerationStructureKHR write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1,
        .pAccelerationStructures = &tlas->handle,
    };
    return written_set(1, NULL, &write);
}

Trace trace_prepare(uint32_t count, const Ray *rays)
{
    const size_t candidate_capacity = (size_t)count * 8 + (size_t)(count < 32 ? count : 32) * 2048;
    const size_t details_size = 2 * sizeof(Details) * (count < MAX_DETAILED_RAYS ? count : MAX_DETAILED_RAYS);
    const Buffer buffers[BUFFER_BINDINGS] = {
        buffer_with_data("rays", rays, count * sizeof *rays, 0),
        buffer_create("reports", count * sizeof(Report), 0),
        buffer_create("candidates", sizeof(uint32_t) + candidate_capacity * sizeof(Candidate), 0),
        buffer_with_data("details", allocate(1, details_size), details_size, 0),
    };
    buffer_write(buffer_part(buffers[2], 0, sizeof(uint32_t)), &(uint32_t){0});

    VkDescriptorBufferInfo infos[BUFFER_BINDINGS];
    for (uint32_t i = 0; i < BUFFER_BINDINGS; i++)
        infos[i] = (VkDescriptorBufferInfo){buffers[i].handle, buffers[i].offset, buffers[i].size};
    return (Trace){count, written_set(0, infos, NULL), buffers[1], buffers[2], buffers[3]};
}

void trace_bind(VkCommandBuffer command_buffer, VkPipelineBindPoint point, const Trace *trace,
                const AccelStruct *tlas)
{
    const VkDescriptorSet sets[] = {trace->set, tlas_descriptor_set(tlas)};
    vkCmdBindDescriptorSets(command_buffer, point, trace_pipeline_layout(), 0, COUNT(sets), sets, 0, NULL);
}

void trace_record(VkCommandBuffer command_buffer, const Trace *trace, const AccelStruct *tlas, Shader shader)
{
    vkCmdBindPipeline(command_buffer, VK_PIPELINE_BIND_POINT_COMPUTE, compute_pipeline(shader));
    trace_bind(command_buffer, VK_PIPELINE_BIND_POINT_COMPUTE, trace, tlas);
    vkCmdDispatch(command_buffer, (trace->count + 63) / 64, 1, 1);
}

const Result *trace_collect(const Trace *trace)
{
    const Report *reports = buffer_read(trace->reports);
    const uint32_t total = *(uint32_t *)buffer_read(buffer_part(trace->candidates, 0, sizeof total));
    REQUIRE(total * sizeof(Candidate) < trace->candidates.size,
            "%u rays had %u candidates, more than there is room for", trace->count, total);
    const Candidate *all = buffer_read(buffer_part(trace->candidates, sizeof total, total * sizeof *all));

    Result *results = allocate(trace->count, sizeof *results);
    Candidate *ordered = allocate(total, sizeof *ordered);
    uint32_t left = total;
    for (uint32_t i = 0; i < trace->count; i++) {
        const Report *report = &reports[i];
        REQUIRE(report->committed.kind <= HIT_AABB && report->candidate_count <= left, "ray %u has no report",
                i);
        for (uint32_t n = 0, slot = report->last_candidate; n < report->candidate_count; n++) {
            REQUIRE(slot < total, "ray %u has a broken list of candidates", i);
            ordered[--left] = all[slot];
            slot = all[slot].previous;
        }
        results[i] = (Result){report->committed, &ordered[left], report->candidate_count};
    }
    return results;
}

const Result *trace(const AccelStruct *accel_struct, uint32_t count, const Ray *rays)
{
    const AccelStruct *tlas = as_tlas(accel_struct);
    const Trace prepared = trace_prepare(count, rays);
    trace_record(commands(), &prepared, tlas, query_shader());
    return trace_collect(&prepared);
}

Result trace_one(const AccelStruct *accel_struct, Ray ray)
{
    return *trace(accel_struct, 1, &ray);
}
