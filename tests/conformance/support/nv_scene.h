/* For tests of VK_NV_ray_tracing, which use nothing of the KHR extensions. One ray goes through each cell of
 * the x axis, from z = -1, by shaders/rays/nv_api.glsl. */
#ifndef CONFORMANCE_NV_SCENE_H
#define CONFORMANCE_NV_SCENE_H

#include "ray_pipeline.h"

enum {
    NV_CELLS = 8,
    NV_STAGES = 6,
    /* The hit records before it are for triangles. */
    NV_PROCEDURAL_RECORD = 7,
};

#define NV_OBJECT_SIZE(accel_struct)                                                                         \
    nv_requirements(accel_struct, VK_ACCELERATION_STRUCTURE_MEMORY_REQUIREMENTS_TYPE_OBJECT_NV).size
#define WITH_NV(...) EXTENSIONS(VK_NV_RAY_TRACING_EXTENSION_NAME, __VA_ARGS__)

/* A device of Vulkan 1.1 with this extension alone. */
DeviceOptions nv_only(void);
void push_nv_device(DeviceOptions options);

/* A VkBuffer with no usage but this and transfers. The data starts at `offset`, and ends with the buffer. */
Buffer nv_buffer(VkBufferUsageFlags usage, VkDeviceSize offset, const void *data, VkDeviceSize size);

/* An opaque triangle at this depth in each of the first cells, without indices. */
VkGeometryNV nv_triangles(uint32_t count, float z);
VkAccelerationStructureInfoNV nv_blas_info(VkFlags flags, uint32_t count, const VkGeometryNV *geometries);
VkAccelerationStructureInfoNV nv_tlas_info(VkFlags flags, uint32_t instance_count);

VkAccelerationStructureNV nv_unbound(VkAccelerationStructureInfoNV info, VkDeviceSize compacted_size);
VkMemoryRequirements nv_requirements(VkAccelerationStructureNV accel_struct,
                                     VkAccelerationStructureMemoryRequirementsTypeNV type);
/* Memory for it, between guard bytes. */
VkBindAccelerationStructureMemoryInfoNV nv_memory_for(VkAccelerationStructureNV accel_struct);
/* The three above, and the binding. */
VkAccelerationStructureNV nv_create(VkAccelerationStructureInfoNV info, VkDeviceSize compacted_size);
uint64_t nv_handle(VkAccelerationStructureNV accel_struct);

/* It lies `cell` cells along x, and that is its custom index. */
VkAccelerationStructureInstanceNV nv_instance(VkAccelerationStructureNV blas, uint32_t cell);
Buffer nv_instances(uint32_t count, const VkAccelerationStructureInstanceNV *instances);
/* Exactly as large as required. */
Buffer nv_scratch(VkAccelerationStructureNV destination, bool update);
/* An update, if there is a source. A barrier follows. */
void nv_record_build(VkAccelerationStructureInfoNV info, Buffer instances,
                     VkAccelerationStructureNV destination, VkAccelerationStructureNV source);
VkAccelerationStructureNV nv_blas(VkFlags flags, uint32_t count, const VkGeometryNV *geometries);
VkAccelerationStructureNV nv_tlas_of(VkAccelerationStructureNV blas);
/* A TLAS of nv_triangles. */
VkAccelerationStructureNV nv_scene_of(uint32_t count, float z);
/* In a command buffer of its own, whose result it returns. */
VkResult nv_try_build(VkAccelerationStructureInfoNV info, Buffer instances, bool update,
                      VkAccelerationStructureNV destination, Buffer scratch);
void expect_nv_refusal(VkResult result, const char *message, const char *cause);

typedef struct NvTracer {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorSet set; /* null for push descriptors */
    VkRayTracingPipelineCreateInfoNV info;
    VkPipeline pipeline;
    Buffer results, raygen, miss, hit, callable;
} NvTracer;

/* All but the pipeline and the SBTs, which the second adds. */
NvTracer *nv_tracer_describe(BindingOptions options);
NvTracer *nv_tracer_finish(NvTracer *tracer);
NvTracer *nv_tracer(void);

/* Two writes. The shader reads the second of the TLASes. */
VkWriteDescriptorSet *nv_writes(const NvTracer *tracer, VkAccelerationStructureNV unread,
                                VkAccelerationStructureNV tlas);

typedef struct NvResult {
    float t; /* -1 for a miss */
    uint32_t primitive, instance, record, raygen_record, callable_record;
} NvResult;

/* Traces with the descriptors that are written or pushed, and submits. There is a result for each cell. */
const NvResult *nv_trace_bound(const NvTracer *tracer);
const NvResult *nv_trace(const NvTracer *tracer, VkAccelerationStructureNV tlas);

void expect_nv_hit(NvResult result, float z, uint32_t primitive, uint32_t instance, uint32_t record);
void expect_nv_miss(NvResult result);
/* The results for nv_triangles. */
void expect_nv_triangles(const NvResult *results, uint32_t count, float z);

#endif
