/* Builds two instances of a pyramid, traces them from above and prints the picture, with the library alone:
 * no layer, and no ray tracing in the driver. */
#include <coppice/coppice.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace_comp.h"

#define CHECK(call) check(call, #call)

enum {
    WIDTH = 48,
    HEIGHT = 12,
    POOL_SIZE = 1 << 20,
};

static VkInstance instance;
static VkPhysicalDevice physical_device;
static VkDevice device;

/* One mapped buffer holds everything. An engine would keep acceleration structures and scratch in
 * device-local memory. */
static struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    char *host;
    VkDeviceSize used;
} pool;

static void check(VkResult result, const char *what)
{
    if (result < VK_SUCCESS) {
        fprintf(stderr, "%s failed with VkResult %d\n", what, result);
        exit(1);
    }
}

static void print_message(void *user, CoppiceLogLevel level, const char *line)
{
    (void)user, (void)level;
    fprintf(stderr, "coppice: %s\n", line);
}

/* The first device, with a queue of its first family. It gets buffer addresses and, if it has that, control
 * of the subgroup size. Returns the flags that tell Coppice so. */
static uint32_t create_device(void)
{
    const VkInstanceCreateInfo instance_info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_3},
    };
    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical_device));
    const char *missing = physical_device
                              ? coppice_missing_requirement(instance, physical_device, vkGetInstanceProcAddr)
                              : "a device";
    if (missing) {
        fprintf(stderr, "Coppice needs %s\n", missing);
        exit(1);
    }

    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceSubgroupSizeControlFeatures control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
    vkGetPhysicalDeviceProperties(physical_device, &properties);
    if (properties.apiVersion >= VK_API_VERSION_1_3)
        vkGetPhysicalDeviceFeatures2(
            physical_device, &(VkPhysicalDeviceFeatures2){
                                 .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &control});
    const bool controlled = control.subgroupSizeControl && control.computeFullSubgroups;

    const VkDeviceCreateInfo device_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &(
            VkPhysicalDeviceVulkan12Features){.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                              .pNext = controlled ? &control : NULL,
                                              .bufferDeviceAddress = VK_TRUE},
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueCount = 1,
                                                        .pQueuePriorities = &(float){1}},
    };
    CHECK(vkCreateDevice(physical_device, &device_info, NULL, &device));
    return controlled ? COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL : 0;
}

static void create_pool(void)
{
    const VkBufferCreateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = POOL_SIZE,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    CHECK(vkCreateBuffer(device, &buffer_info, NULL, &pool.buffer));

    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetBufferMemoryRequirements(device, pool.buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical_device, &memory);
    uint32_t type = 0;
    while (!((needs.memoryTypeBits >> type) & 1) ||
           !(memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++;
    const VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &(VkMemoryAllocateFlagsInfo){.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT},
        .allocationSize = needs.size,
        .memoryTypeIndex = type,
    };
    CHECK(vkAllocateMemory(device, &memory_info, NULL, &pool.memory));
    CHECK(vkBindBufferMemory(device, pool.buffer, pool.memory, 0));
    CHECK(vkMapMemory(device, pool.memory, 0, VK_WHOLE_SIZE, 0, (void **)&pool.host));
    pool.address = vkGetBufferDeviceAddress(
        device,
        &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, pool.buffer});
}

/* A range of the pool, aligned for any use, and filled with `data` unless that is NULL. */
static VkDeviceAddress suballocate(const void *data, VkDeviceSize size)
{
    const VkDeviceSize start = pool.used + (-(pool.address + pool.used) % COPPICE_STRUCTURE_ALIGNMENT);
    pool.used = start + size;
    check(pool.used <= POOL_SIZE ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating from the pool");
    if (data)
        memcpy(pool.host + start, data, size);
    return pool.address + start;
}

/* Makes what compute shaders have written readable by later ones, and by the host. */
static void barrier(VkCommandBuffer commands)
{
    const VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &written, 0,
                         NULL, 0, NULL);
}

/* Records a build of one geometry, and returns the acceleration structure's address. */
static VkDeviceAddress build(const CoppiceDevice *coppice, CoppiceRecorder *recorder,
                             VkAccelerationStructureTypeKHR type,
                             const VkAccelerationStructureGeometryKHR *geometry, uint32_t count)
{
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        .type = type, .geometryCount = 1, .pGeometries = geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    coppice_get_build_sizes(coppice, &info, &count, &sizes);
    info.scratchData.deviceAddress = suballocate(NULL, sizes.buildScratchSize);

    const CoppiceBuild one = {
        .size = sizeof one,
        .info = &info,
        .destination = suballocate(NULL, sizes.accelerationStructureSize),
        .ranges = &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count},
    };
    CHECK(coppice_cmd_build(recorder, 1, &one));
    return one.destination;
}

static VkDeviceAddress build_scene(const CoppiceDevice *coppice, CoppiceRecorder *recorder,
                                   VkCommandBuffer commands)
{
    static const float vertices[][3] = {{0, 0, 1}, {-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    static const uint16_t indices[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1};
    const VkAccelerationStructureGeometryKHR triangles = {
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {.vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = suballocate(vertices, sizeof vertices),
                               .vertexStride = sizeof *vertices,
                               .maxVertex = 4,
                               .indexType = VK_INDEX_TYPE_UINT16,
                               .indexData.deviceAddress = suballocate(indices, sizeof indices)},
    };
    const VkDeviceAddress pyramid =
        build(coppice, recorder, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, &triangles, 4);
    barrier(commands);

    /* The shader draws with the letters from the custom index on. */
    const VkAccelerationStructureInstanceKHR two[] = {
        {{{{1, 0, 0, 1.5f}, {0, 1, 0, 1.5f}, {0, 0, 1, 0}}}, 'a', 0xff, 0, 0, pyramid},
        {{{{0.75f, -0.75f, 0, 4.25f}, {0.75f, 0.75f, 0, 1.5f}, {0, 0, 1, 0}}}, 'W', 0xff, 0, 0, pyramid},
    };
    const VkAccelerationStructureGeometryKHR instances = {
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances.data.deviceAddress = suballocate(two, sizeof two),
    };
    const VkDeviceAddress tlas =
        build(coppice, recorder, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &instances, 2);
    barrier(commands);
    return tlas;
}

static VkPipeline create_pipeline(VkPipelineLayout *layout)
{
    const VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 2 * sizeof(VkDeviceAddress)},
    };
    CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, layout));
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = *layout,
    };
    const VkShaderModuleCreateInfo module_info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                                  .codeSize = sizeof trace_comp,
                                                  .pCode = trace_comp};
    CHECK(vkCreateShaderModule(device, &module_info, NULL, &info.stage.module));
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return pipeline;
}

static VkCommandBuffer begin_commands(VkCommandPool *command_pool)
{
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(device, &pool_info, NULL, command_pool));
    const VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = *command_pool,
                                              .commandBufferCount = 1};
    VkCommandBuffer commands;
    CHECK(vkAllocateCommandBuffers(device, &info, &commands));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

static void submit_and_wait(VkCommandBuffer commands)
{
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}

int main(void)
{
    const uint32_t features = create_device();
    create_pool();
    VkPipelineLayout layout;
    VkPipeline pipeline = create_pipeline(&layout);
    VkCommandPool command_pool;
    VkCommandBuffer commands = begin_commands(&command_pool);

    const CoppiceDeviceInfo info = {
        .size = sizeof info,
        .instance = instance,
        .physical_device = physical_device,
        .device = device,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
        .get_device_proc_addr = vkGetDeviceProcAddr,
        .log = print_message,
        .flags = features,
    };
    CoppiceDevice *coppice;
    CoppiceRecorder *recorder;
    CHECK(coppice_device_create(&info, &coppice));
    CHECK(coppice_recorder_create(coppice, commands, &recorder));

    const VkDeviceAddress picture = suballocate(NULL, sizeof(uint32_t[HEIGHT][WIDTH]));
    const VkDeviceAddress arguments[] = {build_scene(coppice, recorder, commands), picture};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, arguments);
    vkCmdDispatch(commands, 1, HEIGHT, 1);
    barrier(commands);
    submit_and_wait(commands);

    const uint32_t *characters = (const uint32_t *)(pool.host + (picture - pool.address));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        printf("%c%s", (char)characters[i], i % WIDTH == WIDTH - 1 ? "\n" : "");

    coppice_recorder_destroy(recorder);
    coppice_device_destroy(coppice);
    vkDestroyCommandPool(device, command_pool, NULL);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyBuffer(device, pool.buffer, NULL);
    vkFreeMemory(device, pool.memory, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
    return 0;
}
