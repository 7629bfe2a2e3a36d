#include "cli/bench/recording/frame.h"

#include "cli/common/command.h"
#include "os/clock.h"

#include "bench_recording_dispatch_comp.h"
#include "bench_recording_draw_vert.h"

#include <stdlib.h>

#define STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT)
#define COMMANDS_PER_PIPELINE 10

/* The most that Vulkan may require of a buffer descriptor's offset. */
#define BYTES_PER_COMMAND 256

/* Called as an engine calls them, without the loader's trampolines, which would dilute the difference. */
#define TIMED_FUNCTIONS(X)                                                                                   \
    X(CmdBindDescriptorSets)                                                                                 \
    X(CmdBindPipeline)                                                                                       \
    X(CmdDispatch)                                                                                           \
    X(CmdDraw)                                                                                               \
    X(CmdPushConstants)                                                                                      \
    X(UpdateDescriptorSets)

static const VkDescriptorType descriptor_types[] = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                                    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};

struct frame {
    VkDevice device;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet sets[FRAME_COMMANDS];
    VkPipelineLayout layout;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
    VkPipeline graphics, compute;
#define DECLARE(name) PFN_vk##name name;
    TIMED_FUNCTIONS(DECLARE)
#undef DECLARE
};

static bool find_drawing_family(VkPhysicalDevice device, uint32_t *family)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    uint32_t count;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, NULL);
    VkQueueFamilyProperties *families = allocate(count, sizeof(*families));
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    *family = 0;
    while (*family < count && (families[*family].queueFlags & needed) != needed)
        ++*family;
    free(families);
    return *family < count;
}

static void create_device(struct frame *frame, VkPhysicalDevice physical, uint32_t family, bool ray_tracing)
{
    static const char *const extensions[] = {
        VK_KHR_RAY_QUERY_EXTENSION_NAME, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME,
        VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};
    VkPhysicalDeviceRayQueryFeaturesKHR queries = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR,
                                                   .rayQuery = VK_TRUE};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR pipelines = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &queries,
        .rayTracingPipeline = VK_TRUE};
    VkPhysicalDeviceAccelerationStructureFeaturesKHR accel_structs = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &pipelines,
        .accelerationStructure = VK_TRUE};
    VkPhysicalDeviceVulkan12Features core = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                             ray_tracing ? &accel_structs : NULL,
                                             .bufferDeviceAddress = VK_TRUE};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &core,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = family,
                                       .queueCount = 1, .pQueuePriorities = &(float){1}},
        .enabledExtensionCount = ray_tracing ? LENGTH(extensions) : 0,
        .ppEnabledExtensionNames = extensions,
    };
    CHECK(vkCreateDevice(physical, &info, NULL, &frame->device));
#define LOAD(name) frame->name = (PFN_vk##name)vkGetDeviceProcAddr(frame->device, "vk" #name);
    TIMED_FUNCTIONS(LOAD)
#undef LOAD
}

static void create_command_buffer(struct frame *frame, uint32_t family)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family};
    CHECK(vkCreateCommandPool(frame->device, &pool, NULL, &frame->command_pool));
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = frame->command_pool, .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(frame->device, &commands, &frame->commands));
}

static void create_buffer(struct frame *frame)
{
    VkBufferCreateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = (VkDeviceSize)FRAME_COMMANDS * BYTES_PER_COMMAND,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
    };
    CHECK(vkCreateBuffer(frame->device, &buffer, NULL, &frame->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(frame->device, frame->buffer, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                   .memoryTypeIndex = (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    CHECK(vkAllocateMemory(frame->device, &memory, NULL, &frame->memory));
    CHECK(vkBindBufferMemory(frame->device, frame->buffer, frame->memory, 0));
}

static void create_sets(struct frame *frame)
{
    VkDescriptorSetLayoutBinding bindings[LENGTH(descriptor_types)];
    VkDescriptorPoolSize sizes[LENGTH(descriptor_types)];
    for (uint32_t i = 0; i < LENGTH(descriptor_types); i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, descriptor_types[i], 1, STAGES, NULL};
        sizes[i] = (VkDescriptorPoolSize){descriptor_types[i], FRAME_COMMANDS};
    }
    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = LENGTH(bindings), .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(frame->device, &layout, NULL, &frame->set_layout));
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = FRAME_COMMANDS, .poolSizeCount = LENGTH(sizes),
                                       .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(frame->device, &pool, NULL, &frame->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       frame->descriptor_pool, 1, &frame->set_layout};
    for (uint32_t i = 0; i < FRAME_COMMANDS; i++)
        CHECK(vkAllocateDescriptorSets(frame->device, &set, &frame->sets[i]));
}

/* With no attachments, as nothing is rasterized. */
static void create_render_pass(struct frame *frame)
{
    VkRenderPassCreateInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, .subpassCount = 1,
                                   .pSubpasses = &(VkSubpassDescription){0}};
    CHECK(vkCreateRenderPass(frame->device, &pass, NULL, &frame->render_pass));
    VkFramebufferCreateInfo framebuffer = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = frame->render_pass, .width = 1, .height = 1,
                                           .layers = 1};
    CHECK(vkCreateFramebuffer(frame->device, &framebuffer, NULL, &frame->framebuffer));
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits stage,
                                                    const uint32_t *code, size_t size)
{
    VkPipelineShaderStageCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                            .stage = stage, .pName = "main"};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size,
                                       .pCode = code};
    CHECK(vkCreateShaderModule(device, &module, NULL, &info.module));
    return info;
}

static void create_pipelines(struct frame *frame)
{
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                         .pSetLayouts = &frame->set_layout, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges =
                                             &(VkPushConstantRange){STAGES, 0, sizeof(uint32_t)}};
    CHECK(vkCreatePipelineLayout(frame->device, &layout, NULL, &frame->layout));

    VkComputePipelineCreateInfo compute = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = create_stage(frame->device, VK_SHADER_STAGE_COMPUTE_BIT, bench_recording_dispatch_comp,
                              sizeof(bench_recording_dispatch_comp)),
        .layout = frame->layout,
    };
    CHECK(vkCreateComputePipelines(frame->device, VK_NULL_HANDLE, 1, &compute, NULL, &frame->compute));
    vkDestroyShaderModule(frame->device, compute.stage.module, NULL);

    VkPipelineShaderStageCreateInfo vertex =
        create_stage(frame->device, VK_SHADER_STAGE_VERTEX_BIT, bench_recording_draw_vert,
                     sizeof(bench_recording_draw_vert));
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineRasterizationStateCreateInfo rasterization = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .rasterizerDiscardEnable = VK_TRUE,
        .lineWidth = 1};
    VkGraphicsPipelineCreateInfo graphics = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .stageCount = 1,
        .pStages = &vertex,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pRasterizationState = &rasterization,
        .layout = frame->layout,
        .renderPass = frame->render_pass,
    };
    CHECK(vkCreateGraphicsPipelines(frame->device, VK_NULL_HANDLE, 1, &graphics, NULL, &frame->graphics));
    vkDestroyShaderModule(frame->device, vertex.module, NULL);
}

struct frame *frame_create(const struct physical_device *physical_device, bool ray_tracing)
{
    uint32_t family;
    if (!find_drawing_family(physical_device->handle, &family))
        return NULL;
    struct frame *frame = allocate(1, sizeof(*frame));
    create_device(frame, physical_device->handle, family, ray_tracing);
    create_command_buffer(frame, family);
    create_buffer(frame);
    create_sets(frame);
    create_render_pass(frame);
    create_pipelines(frame);
    return frame;
}

void frame_destroy(struct frame *frame)
{
    vkDestroyCommandPool(frame->device, frame->command_pool, NULL);
    vkDestroyPipeline(frame->device, frame->graphics, NULL);
    vkDestroyPipeline(frame->device, frame->compute, NULL);
    vkDestroyPipelineLayout(frame->device, frame->layout, NULL);
    vkDestroyFramebuffer(frame->device, frame->framebuffer, NULL);
    vkDestroyRenderPass(frame->device, frame->render_pass, NULL);
    vkDestroyDescriptorPool(frame->device, frame->descriptor_pool, NULL);
    vkDestroyDescriptorSetLayout(frame->device, frame->set_layout, NULL);
    vkDestroyBuffer(frame->device, frame->buffer, NULL);
    vkFreeMemory(frame->device, frame->memory, NULL);
    vkDestroyDevice(frame->device, NULL);
    free(frame);
}

static void write_set(const struct frame *frame, uint32_t index)
{
    VkDescriptorBufferInfo range = {frame->buffer, (VkDeviceSize)index * BYTES_PER_COMMAND,
                                    BYTES_PER_COMMAND};
    VkWriteDescriptorSet writes[LENGTH(descriptor_types)];
    for (uint32_t i = 0; i < LENGTH(writes); i++)
        writes[i] = (VkWriteDescriptorSet){VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                           .dstSet = frame->sets[index],
                                           .dstBinding = i,
                                           .descriptorCount = 1,
                                           .descriptorType = descriptor_types[i],
                                           .pBufferInfo = &range};
    frame->UpdateDescriptorSets(frame->device, LENGTH(writes), writes, 0, NULL);
}

static void record_commands(const struct frame *frame, VkPipelineBindPoint bind_point, uint32_t first,
                            uint32_t end)
{
    bool draws = bind_point == VK_PIPELINE_BIND_POINT_GRAPHICS;
    for (uint32_t i = first; i < end; i++) {
        if ((i - first) % COMMANDS_PER_PIPELINE == 0)
            frame->CmdBindPipeline(frame->commands, bind_point, draws ? frame->graphics : frame->compute);
        write_set(frame, i);
        frame->CmdBindDescriptorSets(frame->commands, bind_point, frame->layout, 0, 1, &frame->sets[i], 0,
                                     NULL);
        frame->CmdPushConstants(frame->commands, frame->layout, STAGES, 0, sizeof(i), &i);
        if (draws)
            frame->CmdDraw(frame->commands, 3, 1, 0, 0);
        else
            frame->CmdDispatch(frame->commands, 1, 1, 1);
    }
}

double frame_record(const struct frame *frame, uint32_t count)
{
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VkRenderPassBeginInfo pass = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = frame->render_pass,
                                  .framebuffer = frame->framebuffer, .renderArea.extent = {1, 1}};
    double start = os_clock_seconds();
    CHECK(vkBeginCommandBuffer(frame->commands, &begin));
    vkCmdBeginRenderPass(frame->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    record_commands(frame, VK_PIPELINE_BIND_POINT_GRAPHICS, 0, count / 2);
    vkCmdEndRenderPass(frame->commands);
    record_commands(frame, VK_PIPELINE_BIND_POINT_COMPUTE, count / 2, count);
    CHECK(vkEndCommandBuffer(frame->commands));
    CHECK(vkResetCommandPool(frame->device, frame->command_pool, 0));
    return os_clock_seconds() - start;
}
