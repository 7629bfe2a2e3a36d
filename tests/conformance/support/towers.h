/* For tests of the layer's plumbing: three structures that one ray tells apart, and ways to reach them. */
#ifndef CONFORMANCE_TOWERS_H
#define CONFORMANCE_TOWERS_H

#include "expect.h"

enum {
    TOWERS = 3,
    NO_TOWER = -1,
    PUSH_SIZE = 128,
};

/* Destroys the object when the test ends: OWN(vkDestroyPipeline, pipeline). */
#define OWN(destroy, object) own((PFN_vkVoidFunction)(destroy), object)
void own(PFN_vkVoidFunction destroy, void *object);

#define EXTENSIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Enters a device with this extension, if any, and all that it has of one feature structure. Skips the test
 * unless the structure's first feature is there. */
void enter_with(const char *const *extensions, VkStructureType features);

void enter_with_position_fetch(void);

/* For the few tests that would trip the validation layer before they reach ours. */
bool validation_is_above(void);
bool validation_is_beneath(void);

typedef struct Towers {
    const Structure *tops[TOWERS];
    VkAccelerationStructureKHR handles[TOWERS];
    Trace trace; /* of one ray for each */
} Towers;

Towers *towers(void);
/* Ray i found tower `wanted[i]`. Submits the commands being recorded. */
void expect_towers(const Towers *scene, const int wanted[TOWERS]);
#define EXPECT_TOWERS(scene, ...) expect_towers(scene, (const int[]){__VA_ARGS__})

/* The layouts of the layer_ shaders. Set 1 has the structures at binding 0 and a uniform buffer at 1. */
typedef struct Binding {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorSet set; /* not yet written; null for push descriptors */
} Binding;

typedef struct BindingOptions {
    VkDescriptorSetLayoutCreateFlags flags;
    const void *chain;
    bool is_mutable;
    /* How many fewer structures the pool declares than the set has. */
    uint32_t shortfall;
} BindingOptions;

Binding binding(BindingOptions options);
VkWriteDescriptorSet structure_write(VkDescriptorSet set, uint32_t first, uint32_t count,
                                     const VkAccelerationStructureKHR *structures);
/* A plain binding whose set holds the towers in their order. */
Binding written_binding(const Towers *scene);
/* Binds set 0, and set 1 unless it is pushed. */
void bind_sets(VkPipelineBindPoint point, const Towers *scene, Binding bound);

Shader array_shader(void);
VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits stage, VkShaderModule module,
                                         const void *chain);
VkPipeline pipeline_of(VkPipelineShaderStageCreateInfo stage, VkPipelineLayout layout, VkPipelineCache cache);
/* Binds a new pipeline of this shader, and the sets. */
void bind_shader(Shader shader, const Towers *scene, Binding bound);
void dispatch_towers(void);

void enter_with_shader_objects(void);
VkShaderCreateInfoEXT shader_object_info(Shader shader, Binding bound);
void bind_shader_object(const VkShaderCreateInfoEXT *info, VkShaderEXT *shader);

#endif
