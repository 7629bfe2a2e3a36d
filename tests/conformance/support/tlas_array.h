/* For tests of descriptors and pipelines: three TLASes that one ray tells apart, and ways to bind them. */
#ifndef CONFORMANCE_TLAS_ARRAY_H
#define CONFORMANCE_TLAS_ARRAY_H

#include "expect.h"

enum {
    TLAS_COUNT = 3,
    NO_TLAS = -1,
    PUSH_SIZE = 128,
};

/* Destroys the object when the test ends: OWN(vkDestroyPipeline, pipeline). */
#define OWN(destroy, object) own((PFN_vkVoidFunction)(destroy), (uint64_t)(object))
void own(PFN_vkVoidFunction destroy, uint64_t object);

#define EXTENSIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Pushes a device with this extension, if any, and all that it has of one feature struct. Skips the test
 * unless the struct's first feature is there. */
void push_device_with(const char *const *extensions, VkStructureType features);
/* The same with more options. */
void device_push_with(DeviceOptions options, VkStructureType features);

void push_device_with_position_fetch(DeviceOptions options);
void push_device_with_conditions(DeviceOptions options);
void begin_false_condition(VkCommandBuffer command_buffer);

/* Runs `body` on a new device, from vkCreateInstance on, with each allocation failing in turn. */
void with_allocation_failures(void (*body)(const InjectedFailures *failures), DeviceOptions options);

VkDeferredOperationKHR deferred_operation(void);

typedef struct TlasArray {
    const AccelStruct *tlases[TLAS_COUNT];
    VkAccelerationStructureKHR handles[TLAS_COUNT];
    Trace trace; /* of one ray for each */
} TlasArray;

TlasArray *build_tlas_array(void);
/* Ray i hit TLAS `wanted[i]`. Submits the commands being recorded. */
void expect_tlas_hits(const TlasArray *scene, const int wanted[TLAS_COUNT]);
#define EXPECT_TLAS_HITS(scene, ...) expect_tlas_hits(scene, (const int[]){__VA_ARGS__})

/* The layouts of the layer_ shaders. Set 1 has the TLASes at binding 0 and a uniform buffer at 1. */
typedef struct Binding {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorSet set; /* not yet written; null for push descriptors */
} Binding;

typedef struct BindingOptions {
    VkDescriptorSetLayoutCreateFlags flags;
    const void *chain;
    bool is_mutable;
    /* How many fewer TLAS descriptors the pool declares than the set has. */
    uint32_t shortfall;
} BindingOptions;

/* From a pool of its own. */
VkDescriptorSet allocate_set(VkDescriptorSetLayout layout, const VkDescriptorPoolSize sizes[2],
                             BindingOptions options);
Binding binding(BindingOptions options);
VkWriteDescriptorSet tlas_descriptor_write(VkDescriptorSet set, uint32_t first, uint32_t count,
                                           const VkAccelerationStructureKHR *accel_structs);
/* A plain binding whose set holds the TLASes in order. */
Binding written_binding(const TlasArray *scene);
/* Binds set 0, and set 1 unless it is pushed. */
void bind_sets(VkPipelineBindPoint point, const TlasArray *scene, Binding bound);

Shader array_shader(void);
VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, VkShaderModule module,
                                         const void *chain);
VkPipeline pipeline_of(VkPipelineShaderStageCreateInfo stage, VkPipelineLayout layout, VkPipelineCache cache);
/* Binds a new pipeline of this shader, and the sets. */
void bind_shader(Shader shader, const TlasArray *scene, Binding bound);
void dispatch_rays(void);

void push_device_with_shader_objects(void);
VkShaderCreateInfoEXT shader_object_info(Shader shader, Binding bound);
void bind_shader_object(const VkShaderCreateInfoEXT *info, VkShaderEXT *shader);
void use_binary_of(VkShaderEXT shader, VkShaderCreateInfoEXT *info);

/* Dispatches a pipeline of array_shader, whose rays must each hit their own TLAS. */
void expect_computed(const TlasArray *scene, Binding bound, VkPipeline pipeline);

#endif
