/* The insides of the device and the recorder, for the files that talk to Vulkan. */
#ifndef COPPICE_ACCEL_RUNTIME_H
#define COPPICE_ACCEL_RUNTIME_H

#include "accel/device.h"
#include "accel/dry_run.h"
#include "accel/recorder.h"

#include <pthread.h>

/* clang-format off */
#define ACCEL_DEVICE_FUNCTIONS(X) \
    X(AllocateMemory) X(BindBufferMemory) X(CmdBindPipeline) X(CmdCopyQueryPoolResults) X(CmdDispatch) \
    X(CmdDispatchIndirect) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdResetQueryPool) \
    X(CmdWriteTimestamp) X(CreateBuffer) X(CreateComputePipelines) X(CreatePipelineLayout) \
    X(CreateQueryPool) X(CreateShaderModule) X(DestroyBuffer) X(DestroyPipeline) X(DestroyPipelineLayout) \
    X(DestroyQueryPool) X(DestroyShaderModule) X(FreeMemory) X(GetBufferMemoryRequirements) X(MapMemory)
/* clang-format on */

typedef struct AccelFunctions {
#define DECLARE(name) PFN_vk##name name;
    ACCEL_DEVICE_FUNCTIONS(DECLARE)
#undef DECLARE
    PFN_vkGetBufferDeviceAddress GetBufferDeviceAddress;
    /* Both or neither. */
    PFN_vkCmdBeginDebugUtilsLabelEXT CmdBeginDebugUtilsLabelEXT;
    PFN_vkCmdEndDebugUtilsLabelEXT CmdEndDebugUtilsLabelEXT;
} AccelFunctions;

typedef enum AccelQuirk {
    /* A memory barrier inside a divergent loop ends the other subgroups of the workgroup. */
    ACCEL_QUIRK_ONE_SUBGROUP_PER_WORKGROUP = 1,
} AccelQuirk;

typedef struct AccelProperties {
    VkPhysicalDeviceProperties core;
    VkPhysicalDeviceSubgroupProperties subgroup;
    VkPhysicalDeviceIDProperties id;
    VkPhysicalDeviceMemoryProperties memory;
    bool buffer_device_address;
    uint32_t quirks;
} AccelProperties;

/* A mapped buffer. */
typedef struct AccelBlock {
    struct AccelBlock *next;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    uint8_t *host;
    size_t size;
    size_t used;
} AccelBlock;

typedef struct AccelProfileRow {
    struct AccelProfileRow *next;
    const char *step;
    uint64_t runs;
    uint64_t ticks;
} AccelProfileRow;

struct CoppiceDevice {
    CoppiceDeviceInfo info;          /* Its device is null in a dry run. */
    VkAllocationCallbacks allocator; /* The copy that `info` points to. */
    AccelFunctions vk;
    AccelProperties properties;
    VkPipelineLayout layout;
    const GrlLibrary *library;

    /* It has a lock of its own because a driver may take seconds over a pipeline. */
    pthread_mutex_t kernel_lock;
    GrlContext context;
    const GrlProgram *program;
    VkPipeline pipelines[GRL_MAX_KERNELS];

    pthread_mutex_t lock;
    AccelBlock *spare_blocks;
    AccelBlock *empty_structure;
    AccelProfileRow *profile;
    uint32_t next_stamp;
};

struct CoppiceRecorder {
    CoppiceDevice *device;
    VkCommandBuffer command_buffer;
    AccelBlock *blocks; /* The first is being filled. */
    struct AccelTimer *timers;
    AccelObserver *observer;
    void *observer_user;
};

/* The metakernels and kernels that the build embeds. */
extern const GrlLibrary accel_library;

/* requirements.c. Returns what coppice_missing_requirement does. */
const char *accel_inspect(VkInstance instance, VkPhysicalDevice physical_device,
                          PFN_vkGetInstanceProcAddr get_instance_proc_addr, AccelProperties *properties);

/* device.c */
VkResult accel_device_allocate(const CoppiceDeviceInfo *info, CoppiceDevice **device);
/* Logs a failure of the named function. */
VkResult accel_check(const CoppiceDevice *device, const char *function, VkResult result);

/* kernels.c */
GrlContext accel_context(CoppiceDevice *device);
/* Logs the context's error, unless it is a lack of memory, which already is logged. */
VkResult accel_context_result(const CoppiceDevice *device, const GrlContext *context);
VkResult accel_get_program(CoppiceDevice *device, const GrlProgram **program);
VkResult accel_get_pipeline(CoppiceDevice *device, const GrlKernel *kernel, VkPipeline *pipeline);

/* upload.c */
VkBuffer accel_find_upload(const CoppiceRecorder *recorder, VkDeviceAddress address, VkDeviceSize *offset);
void accel_return_blocks(CoppiceRecorder *recorder);
void accel_destroy_blocks(const CoppiceDevice *device, AccelBlock *blocks);

/* profile.c */
VkResult accel_begin_timing(CoppiceRecorder *recorder, const char *step);
void accel_end_timing(CoppiceRecorder *recorder);
/* Records the copy of the times so far to where the host can read them. */
void accel_flush_timing(CoppiceRecorder *recorder);
void accel_collect_timing(CoppiceRecorder *recorder);

#endif
