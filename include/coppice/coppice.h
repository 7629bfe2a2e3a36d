/* Coppice: acceleration structures for a Vulkan device, by compute shaders alone.
 *
 * A structure is a range of a buffer, named by its device address, which is a multiple of 256.
 * Every command is a series of compute dispatches: synchronise it as a compute shader that reads
 * and writes storage buffers. It leaves the compute pipeline and the push constants undefined.
 *
 * A struct that starts with `size` can grow: set that to its sizeof, and zero the fields that you do not use.
 * Later versions add fields at the end, and take absent ones as zero. See docs/library.md. */
#ifndef COPPICE_COPPICE_H
#define COPPICE_COPPICE_H

#include <stdbool.h>
#include <stddef.h>
#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef COPPICE_API
#if !defined(_WIN32)
#define COPPICE_API __attribute__((visibility("default")))
#elif defined(COPPICE_BUILDING_LIBRARY)
#define COPPICE_API __declspec(dllexport)
#else
#define COPPICE_API __declspec(dllimport)
#endif
#endif

#define COPPICE_MAX_GEOMETRIES ((1u << 24) - 1)
#define COPPICE_MAX_INSTANCES ((1u << 24) - 1)
#define COPPICE_MAX_PRIMITIVES ((1u << 29) - 1)
#define COPPICE_STRUCTURE_ALIGNMENT 256u
#define COPPICE_SCRATCH_ALIGNMENT 128u

/* The kernels of one VkDevice. Any thread may use it at any time. */
typedef struct CoppiceDevice CoppiceDevice;

/* Records into one command buffer, and owns the memory that its commands refer to. Like the
 * command buffer, it is used by one thread at a time. */
typedef struct CoppiceRecorder CoppiceRecorder;

typedef enum CoppiceLogLevel {
    COPPICE_LOG_ERROR,
    COPPICE_LOG_WARNING,
    COPPICE_LOG_INFO,
} CoppiceLogLevel;

typedef enum CoppiceDeviceFlagBits {
    /* Label each step. The instance must have VK_EXT_debug_utils enabled. */
    COPPICE_DEVICE_LABELS = 1,
    /* Time each step, for coppice_device_profile. */
    COPPICE_DEVICE_PROFILE = 2,
    /* The rest say which features the VkDevice was created with. Enable each that the device has.
     * subgroupSizeControl and computeFullSubgroups: a device whose subgroup size varies needs them. */
    COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL = 4,
    /* shaderSubgroupUniformControlFlow */
    COPPICE_DEVICE_UNIFORM_CONTROL_FLOW = 8,
    /* shaderMaximalReconvergence, which serves in its place */
    COPPICE_DEVICE_MAXIMAL_RECONVERGENCE = 16,
} CoppiceDeviceFlagBits;

/* What builds the BVH. All give the same hits; docs/building-bvhs.md compares them. */
typedef enum CoppiceBuilder {
    COPPICE_BUILDER_AUTOMATIC,
    COPPICE_BUILDER_HPLOC,
    COPPICE_BUILDER_LINEAR,
    COPPICE_BUILDER_IMPLICIT,
} CoppiceBuilder;

typedef struct CoppiceDeviceInfo {
    size_t size;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    /* Created with the bufferDeviceAddress feature. */
    VkDevice device;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;
    PFN_vkGetDeviceProcAddr get_device_proc_addr;
    /* The rest is optional. The callbacks are copied, and called from whichever thread calls Coppice. */
    const VkAllocationCallbacks *allocator;
    /* The line has no newline, and lasts until this returns. It must not call Coppice. */
    void (*log)(void *user, CoppiceLogLevel level, const char *line);
    void *log_user;
    uint32_t flags; /* CoppiceDeviceFlagBits */
    CoppiceBuilder builder;
    /* Kernels are compiled through it, perhaps on several threads at once. It outlives the CoppiceDevice. */
    VkPipelineCache pipeline_cache;
} CoppiceDeviceInfo;

/* NULL if Coppice can run on the device, or else the name of the first thing that it lacks: a constant. */
COPPICE_API const char *coppice_missing_requirement(VkInstance instance, VkPhysicalDevice physical_device,
                                                    PFN_vkGetInstanceProcAddr get_instance_proc_addr);

/* On failure *device is NULL. */
COPPICE_API VkResult coppice_device_create(const CoppiceDeviceInfo *info, CoppiceDevice **device);
/* Destroy its recorders first, and the VkDevice after. NULL is ignored. */
COPPICE_API void coppice_device_destroy(CoppiceDevice *device);

typedef enum CoppiceKernelGroupBits {
    /* For the commands of this header. */
    COPPICE_KERNELS_STRUCTURES = 1,
    /* What broadphase.h needs besides. */
    COPPICE_KERNELS_BROADPHASE = 2,
} CoppiceKernelGroupBits;

/* A kernel is compiled when it is first recorded, unless this has got there first. It compiles up to
 * `max_count` kernels of the groups, likeliest first, and returns VK_INCOMPLETE if more are left. Threads
 * that call it at the same time share the work, and each returns once it has none left to start. */
COPPICE_API VkResult coppice_device_warm_up(CoppiceDevice *device, uint32_t groups, uint32_t max_count);

typedef struct CoppiceCompileTimes {
    uint32_t kernel_count;
    /* Summed over all threads. */
    double milliseconds;
    /* How long recording commands spent compiling, or waiting for a thread that was. */
    double stalled_milliseconds;
} CoppiceCompileTimes;

COPPICE_API void coppice_device_compile_times(CoppiceDevice *device, CoppiceCompileTimes *times);

/* Calls `row` for each metakernel step that has run, with its total device time. A recorder's steps
 * count once it has been reset or destroyed. */
COPPICE_API void coppice_device_profile(CoppiceDevice *device,
                                        void (*row)(void *user, const char *step, uint64_t runs,
                                                    double milliseconds),
                                        void *user);

COPPICE_API VkResult coppice_recorder_create(CoppiceDevice *device, VkCommandBuffer command_buffer,
                                             CoppiceRecorder **recorder);
/* Takes back the memory of all that was recorded. Call it when the command buffer is reset, never while it is
 * pending. */
COPPICE_API void coppice_recorder_reset(CoppiceRecorder *recorder);
/* Also resets it. NULL is ignored. */
COPPICE_API void coppice_recorder_destroy(CoppiceRecorder *recorder);

COPPICE_API bool coppice_vertex_format_supported(VkFormat format);

/* As vkGetAccelerationStructureBuildSizesKHR. */
COPPICE_API void coppice_get_build_sizes(const CoppiceDevice *device,
                                         const VkAccelerationStructureBuildGeometryInfoKHR *info,
                                         const uint32_t *max_primitive_counts,
                                         VkAccelerationStructureBuildSizesInfoKHR *sizes);

/* Every coppice_cmd_ function that fails logs one line. The command buffer must not be submitted then.
 * None keeps a pointer that it is given. */

typedef struct CoppiceBuild {
    size_t size;
    /* Its two structure handles are ignored, in favour of the addresses below. */
    const VkAccelerationStructureBuildGeometryInfoKHR *info;
    /* Read only by an update. */
    VkDeviceAddress source;
    VkDeviceAddress destination;
    /* One for each geometry, or NULL for an indirect build, which reads the fields below. */
    const VkAccelerationStructureBuildRangeInfoKHR *ranges;
    const uint32_t *max_primitive_counts;
    VkDeviceAddress indirect_ranges;
    uint32_t indirect_stride;
    /* None is defined yet. */
    uint32_t flags;
} CoppiceBuild;

/* Builds and updates, in any mix. They run side by side, so none may use another's result. */
COPPICE_API VkResult coppice_cmd_build(CoppiceRecorder *recorder, uint32_t count, const CoppiceBuild *builds);

/* Clones and compacts: only the bytes in use are copied, and they are the compacted size. */
COPPICE_API VkResult coppice_cmd_copy(CoppiceRecorder *recorder, VkDeviceAddress source,
                                      VkDeviceAddress destination);

COPPICE_API VkResult coppice_cmd_serialize(CoppiceRecorder *recorder, VkDeviceAddress structure,
                                           VkDeviceAddress data);

/* Data whose headers are not ours or do not agree, that fails its checksum, or that needs more than
 * `capacity` bytes, gives an empty structure. The BVH of data without a checksum is trusted. */
COPPICE_API VkResult coppice_cmd_deserialize(CoppiceRecorder *recorder, VkDeviceAddress data,
                                             VkDeviceAddress structure, VkDeviceSize capacity);

/* Whether data that starts with these two UUIDs can be deserialized. */
COPPICE_API bool coppice_is_compatible(const uint8_t version[2 * VK_UUID_SIZE]);

typedef enum CoppiceProperty {
    COPPICE_PROPERTY_COMPACTED_SIZE,
    COPPICE_PROPERTY_SERIALIZED_SIZE,
    COPPICE_PROPERTY_CURRENT_SIZE,
    COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS,
} CoppiceProperty;

/* Writes two uint64_t for each structure, from `results` (a multiple of 8) on: the property, and after it
 * a 1. */
COPPICE_API VkResult coppice_cmd_write_properties(CoppiceRecorder *recorder, uint32_t count,
                                                  const VkDeviceAddress *structures, CoppiceProperty property,
                                                  VkDeviceAddress results);

/* What coppice_cmd_decode writes: this header, a CoppiceDecodedGeometry for each geometry, and then
 * all primitives in their first order. A triangle is nine floats, after its geometry's transform; an AABB
 * is a VkAabbPositionsKHR; an instance is a VkAccelerationStructureInstanceKHR. An inactive triangle or
 * AABB is all NaN. */
typedef struct CoppiceDecodedHeader {
    /* The bytes that the whole takes. If they exceed the capacity, only this header is written. */
    uint64_t size;
    uint32_t geometry_type; /* VkGeometryTypeKHR */
    uint32_t geometry_count;
} CoppiceDecodedHeader;

typedef struct CoppiceDecodedGeometry {
    uint32_t first_primitive;
    uint32_t primitive_count;
    uint32_t flags; /* VkGeometryFlagsKHR; zero in a TLAS, where they mean nothing */
    uint32_t reserved;
} CoppiceDecodedGeometry;

/* `output` is a multiple of 16, and `capacity` at least the size of the header. */
COPPICE_API VkResult coppice_cmd_decode(CoppiceRecorder *recorder, VkDeviceAddress structure,
                                        VkDeviceAddress output, VkDeviceSize capacity);

/* A structure that every ray misses, owned by the device: what a null descriptor stands for. */
COPPICE_API VkResult coppice_get_empty_structure(CoppiceDevice *device, VkDeviceAddress *address);

#ifdef __cplusplus
}
#endif

#endif
