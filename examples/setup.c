#include "setup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POOL_SIZE = 1 << 20
};

static VkInstance instance;
static VkPhysicalDevice physical_device;
static VkCommandPool command_pool;

VkDevice device;
CoppiceDevice *coppice;
VkCommandBuffer commands;
CoppiceRecorder *recorder;
struct Pool pool;

void check(VkResult result, const char *what)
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

static void begin_commands(void)
{
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    CHECK(vkCreateCommandPool(device, &pool_info, NULL, &command_pool));
    const VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = command_pool,
                                              .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(device, &info, &commands));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(commands, &begin));
}

void set_up(void)
{
    const uint32_t features = create_device();
    create_pool();
    begin_commands();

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
    CHECK(coppice_device_create(&info, &coppice));
    CHECK(coppice_recorder_create(coppice, commands, &recorder));
}

void tear_down(void)
{
    coppice_recorder_destroy(recorder);
    coppice_device_destroy(coppice);
    vkDestroyCommandPool(device, command_pool, NULL);
    vkDestroyBuffer(device, pool.buffer, NULL);
    vkFreeMemory(device, pool.memory, NULL);
    vkDestroyDevice(device, NULL);
    vkDestroyInstance(instance, NULL);
}

VkDeviceAddress suballocate(const void *data, VkDeviceSize size)
{
    const VkDeviceSize start = pool.used + (-(pool.address + pool.used) % COPPICE_STRUCTURE_ALIGNMENT);
    pool.used = start + size;
    check(pool.used <= POOL_SIZE ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating from the pool");
    if (data)
        memcpy(pool.host + start, data, size);
    return pool.address + start;
}

VkPipeline create_pipeline(VkPipelineLayout layout, const uint32_t *code, size_t code_size)
{
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = layout,
    };
    const VkShaderModuleCreateInfo module_info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code_size, .pCode = code};
    CHECK(vkCreateShaderModule(device, &module_info, NULL, &info.stage.module));
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return pipeline;
}

void barrier(void)
{
    const VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &written, 0,
                         NULL, 0, NULL);
}

void submit_and_wait(void)
{
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    const VkSubmitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
}
