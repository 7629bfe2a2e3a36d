/* The private state of the device and the recorder, for the files that talk to Vulkan. */
#ifndef COPPICE_ACCEL_RUNTIME_H
#define COPPICE_ACCEL_RUNTIME_H

#include "accel/device.h"
#include "accel/mapped_buffer.h"
#include "accel/recorder.h"
#include "metakernel/run.h"
#include "os/thread.h"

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
    /* Most of a kernel's compilation waits for its first dispatch, and so counts as device time. */
    ACCEL_QUIRK_COMPILES_AT_DISPATCH = 2,
    /* The subgroup size varies, even under a driver too old to say so. */
    ACCEL_QUIRK_SUBGROUP_SIZE_VARIES = 4,
    /* A workgroup that is a multiple of the reported size gets full subgroups of it, unasked. */
    ACCEL_QUIRK_KEEPS_REPORTED_SIZE = 8,
    /* Each load becomes a branch for each lane, and those dominate the time to compile and to run. */
    ACCEL_QUIRK_SERIAL_MEMORY = 16,
    /* Private memory is the space for spills, and each word takes its own address and message. */
    ACCEL_QUIRK_COSTLY_PRIVATE_MEMORY = 32,
} AccelQuirk;

typedef struct AccelProperties {
    VkPhysicalDeviceProperties core;
    VkPhysicalDeviceSubgroupProperties subgroup;
    VkPhysicalDeviceSubgroupSizeControlProperties size_control; /* Zeroed if the device has none. */
    VkPhysicalDeviceIDProperties id;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t queue_family_count;
    bool buffer_device_address;
    bool full_subgroups; /* It has both subgroupSizeControl and computeFullSubgroups. */
    uint32_t quirks;
} AccelProperties;

/* What the kernels assume of subgroups, and how their pipelines ask for it. */
typedef struct AccelSubgroups {
    uint32_t size;
    bool require_full;
    bool require_size;
} AccelSubgroups;

/* Upload memory, which is handed out from the start. */
typedef struct AccelBlock {
    struct AccelBlock *next;
    AccelMappedBuffer buffer;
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
    CoppiceDeviceInfo info;
    VkAllocationCallbacks allocator; /* The copy that `info` points to. */
    AccelFunctions vk;
    AccelProperties properties;
    AccelSubgroups subgroups;
    VkPipelineLayout layout;
    const GrlLibrary *library;
    AccelCacheSource cache_source; /* Zeroed unless the layer has set it. */

    /* Never held while the driver compiles: a thread that needs the same kernel waits for `compiled`. */
    OsMutex kernel_lock;
    OsCondition compiled;
    GrlContext context;
    const GrlProgram *program;
    VkPipeline pipelines[GRL_MAX_KERNELS];
    bool compiling[GRL_MAX_KERNELS];
    CoppiceCompileTimes compile_times;

    OsMutex lock;
    AccelBlock *free_blocks;
    AccelMappedBuffer empty_structure;
    AccelProfileRow *profile;
    uint32_t next_stamp;
};

/* What a recorder does with the interpreter's steps: record Vulkan commands, except in dry_run.c. */
typedef struct AccelBackend {
    VkResult (*dispatch)(CoppiceRecorder *recorder, const GrlDispatch *dispatch);
    void (*barrier)(CoppiceRecorder *recorder, bool for_indirect);
    VkResult (*create_block)(const CoppiceDevice *device, size_t size, AccelBlock **block);
} AccelBackend;

struct CoppiceRecorder {
    CoppiceDevice *device;
    const AccelBackend *backend;
    VkCommandBuffer command_buffer;
    AccelBlock *blocks; /* The first is being filled. */
    struct AccelTimer *timers;
    const GrlKernel *bound; /* The kernel that the present accel_run bound last, or NULL. */
};

/* The metakernels and kernels that the build embeds. */
extern const GrlLibrary accel_library;

/* requirements.c. Returns what coppice_missing_requirement does. */
const char *accel_query_properties(VkInstance instance, VkPhysicalDevice physical_device,
                                   PFN_vkGetInstanceProcAddr get_instance_proc_addr,
                                   AccelProperties *properties);
/* False if the subgroup size varies, and the features that `flags` name cannot pin it. */
bool accel_choose_subgroups(const AccelProperties *properties, uint32_t flags, AccelSubgroups *subgroups);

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
void accel_add_compile_time(CoppiceDevice *device, double milliseconds);

/* pipeline.c. A failure is logged. */
VkResult accel_create_pipeline(const CoppiceDevice *device, const GrlKernel *kernel, VkPipeline *pipeline);

/* upload.c */
VkResult accel_create_block(const CoppiceDevice *device, size_t size, AccelBlock **created);
VkBuffer accel_find_upload(const CoppiceRecorder *recorder, VkDeviceAddress address, VkDeviceSize *offset);
void accel_return_blocks(CoppiceRecorder *recorder);
void accel_destroy_blocks(const CoppiceDevice *device, AccelBlock *blocks);

/* profile.c */
/* With no `step`, the time counts as compilation. */
VkResult accel_begin_timing(CoppiceRecorder *recorder, const char *step);
void accel_end_timing(CoppiceRecorder *recorder);
/* Records the copy of the times so far to where the host can read them. */
void accel_flush_timing(CoppiceRecorder *recorder);
void accel_collect_timing(CoppiceRecorder *recorder);

#endif
