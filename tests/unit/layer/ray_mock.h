/* A device whose driver and linker are mocks, and ways to create ray tracing pipelines on it. */
#ifndef COPPICE_TESTS_UNIT_LAYER_RAY_MOCK_H
#define COPPICE_TESTS_UNIT_LAYER_RAY_MOCK_H

#include "unit.h"

#include "layer/hook_lists.h"
#include "layer/pipelines/ray_gathering.h"

extern const void *loader_table;
#define DEVICE ((VkDevice)&loader_table)
#define CACHE ((VkPipelineCache)7)
#define UNUSED VK_SHADER_UNUSED_KHR

extern Device device;
extern VkPipelineLayout layout;

extern struct Mock {
    long countdown; /* the allocation or creation at which it reaches 0 fails */
    long live;      /* allocations and the driver's objects */
    uint32_t links, errors;
    uint32_t preparations; /* of shaders, by a library or by the linker */
    uint64_t hashes[8];
    SpirvHitGroup hit_groups[8];
    SpirvRayPipeline linked;
    VkResult refusal; /* what the driver answers to a pipeline, unless it is 0 */
    VkFlags64 flags;
    VkPipelineRobustnessCreateInfoEXT robustness;
    VkPushConstantRange ranges[2]; /* the first of the last two layouts */
    char message[256];
} mock;

/* Once for all tests, and then around each. */
int register_device(void **state);
int set_up(void **state);
int tear_down(void **state);
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* One of the driver's. */
VkResult create_object(void *handle);

VkResult create_layout(uint32_t count, const VkPushConstantRange *ranges, VkPipelineLayout *created);
void destroy_layout(VkPipelineLayout handle);

typedef VkPipelineShaderStageCreateInfo Stage;
typedef VkRayTracingShaderGroupCreateInfoKHR Group;
typedef VkRayTracingPipelineCreateInfoKHR Info;

static const uint32_t words[] = {1, 2, 3};
static const VkShaderModuleCreateInfo inline_code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                                     sizeof words, words};

#define STAGE(kind)                                                                                          \
    {                                                                                                        \
        .pNext = &inline_code, .stage = VK_SHADER_STAGE_##kind##_BIT_KHR, .pName = "main"                    \
    }
#define GENERAL(index)                                                                                       \
    {                                                                                                        \
        .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, .generalShader = (index)                       \
    }
#define PROCEDURAL(closest, any, intersection)                                                               \
    {                                                                                                        \
        .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR, .closestHitShader = (closest),    \
        .anyHitShader = (any), .intersectionShader = (intersection)                                          \
    }
#define INFO(stages, groups)                                                                                 \
    {                                                                                                        \
        .stageCount = COUNT_OF(stages), .pStages = (stages), .groupCount = COUNT_OF(groups),                 \
        .pGroups = (groups), .layout = layout                                                                \
    }

static const Stage raygen[] = {STAGE(RAYGEN)};
static const Group first_stage[] = {GENERAL(0)};
static const Stage hit_stages[] = {STAGE(CLOSEST_HIT), STAGE(ANY_HIT), STAGE(INTERSECTION)};
static const Group hit_group[] = {PROCEDURAL(0, 1, 2)};

VkResult try_pipelines(uint32_t count, const Info *infos, VkPipeline *pipelines);
VkPipeline create(Info info, VkPipelineCreateFlags flags, uint32_t count, const VkPipeline *libraries);
void destroy(VkPipeline pipeline);
GroupHandle handle_of(VkPipeline pipeline, uint32_t group);
/* Also expects one message, with the cause. */
void expect_refusal(Info info, VkResult result, const char *cause);

#endif
