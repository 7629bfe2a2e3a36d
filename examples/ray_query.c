/* Prints the picture of trace.c by a shader with ordinary ray queries, which `coppice lower` has rewritten.
 * Usage: ray_query LOWERED.spv */
#include "scene.h"

#include <coppice/lower.h>
#include <stdio.h>
#include <stdlib.h>

static VkPipeline load_pipeline(VkPipelineLayout layout, const char *path)
{
    static uint32_t code[1 << 18];
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(code, 1, sizeof code, file) : 0;
    if (size == 0 || size == sizeof code) {
        fprintf(stderr, "cannot read a shader from %s\n", path);
        exit(1);
    }
    fclose(file);
    return create_pipeline(layout, code, size);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: ray_query LOWERED.spv\n", stderr);
        return 2;
    }
    set_up();
    const VkDeviceAddress picture = suballocate(NULL, PICTURE_SIZE), tlas = build_scene();

    /* Where the shader declares an acceleration structure, the layout has a storage buffer. */
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    };
    /* That buffer is the start of the TLAS itself. */
    const VkDescriptorBufferInfo buffers[] = {
        {pool.buffer, tlas - pool.address, COPPICE_TLAS_DESCRIPTOR_SIZE},
        {pool.buffer, picture - pool.address, PICTURE_SIZE},
    };

    const VkDescriptorSetLayoutCreateInfo set_layout_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 2,
        .pBindings = bindings};
    VkDescriptorSetLayout set_layout;
    CHECK(vkCreateDescriptorSetLayout(device, &set_layout_info, NULL, &set_layout));
    const VkPipelineLayoutCreateInfo layout_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                    .setLayoutCount = 1,
                                                    .pSetLayouts = &set_layout};
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
    VkPipeline pipeline = load_pipeline(layout, argv[1]);

    const VkDescriptorPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2},
    };
    VkDescriptorSetAllocateInfo set_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = 1,
                                            .pSetLayouts = &set_layout};
    CHECK(vkCreateDescriptorPool(device, &pool_info, NULL, &set_info.descriptorPool));
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .descriptorCount = 2, /* the second goes to the next binding */
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = buffers};
    CHECK(vkAllocateDescriptorSets(device, &set_info, &write.dstSet));
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &write.dstSet, 0, NULL);
    vkCmdDispatch(commands, 1, HEIGHT, 1);
    barrier();
    submit_and_wait();
    print_picture(picture);

    vkDestroyDescriptorPool(device, set_info.descriptorPool, NULL);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    tear_down();
    return 0;
}
