/* What is bound for rays and what is bound for compute never disturb each other. */
#include "support/probe.h"

#include <string.h>

#include "rays_bind_point.h"

typedef enum Method {
    BIND_SETS,
    PUSH_WRITES,
    PUSH_TEMPLATE,
} Method;

/* The largest alignment of a storage buffer. */
enum {
    VALUE_STRIDE = 256
};

/* One bind point. Each kind of its state can be given a value from 0 to 2, which its shader logs. */
typedef struct Side {
    VkPipelineBindPoint point;
    VkPushConstantRange range;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorUpdateTemplate template;
    uint8_t dynamic, tlas, constant;
} Side;

typedef struct Scene {
    Method method;
    const TlasArray *tlases;
    Buffer log, values;
    VkDescriptorSetLayout set_layouts[2];
    VkDescriptorSet first_set, second_sets[TLAS_COUNT];
    Side rays, compute;
    Sbt sbt;
    VkCommandBuffer command_buffer;
    Log expected;
} Scene;

typedef struct TemplateData {
    VkAccelerationStructureKHR tlas;
    VkDescriptorBufferInfo buffer;
} TemplateData;

static Buffer value_buffer(const Scene *scene, uint32_t value)
{
    return buffer_part(scene->values, (VkDeviceSize)value * VALUE_STRIDE, sizeof value);
}

static VkWriteDescriptorSet *second_set_writes(const Scene *scene, VkDescriptorSet set, uint32_t value)
{
    const VkWriteDescriptorSet writes[] = {
        tlas_descriptor_write(set, 0, 1,
                              duplicate(&scene->tlases->handles[value], sizeof(VkAccelerationStructureKHR))),
        buffer_descriptor_write(set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, value_buffer(scene, value))};
    return duplicate(writes, sizeof writes);
}

static VkDescriptorSetLayout set_layout(VkDescriptorSetLayoutCreateFlags flags, VkDescriptorType first,
                                        VkDescriptorType second)
{
    const VkShaderStageFlags stages = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_COMPUTE_BIT;
    const VkDescriptorSetLayoutBinding bindings[] = {{0, first, 1, stages, NULL},
                                                     {1, second, 1, stages, NULL}};
    const VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
                                                  flags, COUNT(bindings), bindings};
    VkDescriptorSetLayout layout;
    CHECK(vkCreateDescriptorSetLayout(device.handle, &info, NULL, &layout));
    OWN(vkDestroyDescriptorSetLayout, layout);
    return layout;
}

static void create_sets(Scene *scene)
{
    const bool pushed = scene->method != BIND_SETS;
    scene->set_layouts[0] =
        set_layout(0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC);
    scene->set_layouts[1] =
        set_layout(pushed ? VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR : 0,
                   VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    scene->first_set = descriptor_set(scene->set_layouts[0]);
    write_buffer_descriptor(scene->first_set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, scene->log);
    write_buffer_descriptor(scene->first_set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
                            value_buffer(scene, 0));
    for (uint32_t i = 0; i < TLAS_COUNT && !pushed; i++) {
        scene->second_sets[i] = descriptor_set(scene->set_layouts[1]);
        vkUpdateDescriptorSets(device.handle, 2, second_set_writes(scene, scene->second_sets[i], i), 0, NULL);
    }
}

static void create_layout(const Scene *scene, Side *side, uint32_t range_count,
                          const VkPushConstantRange *ranges)
{
    const VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             NULL,
                                             0,
                                             COUNT(scene->set_layouts),
                                             scene->set_layouts,
                                             range_count,
                                             ranges};
    CHECK(vkCreatePipelineLayout(device.handle, &info, NULL, &side->layout));
    OWN(vkDestroyPipelineLayout, side->layout);
    if (scene->method != PUSH_TEMPLATE)
        return;
    const VkDescriptorUpdateTemplateEntry entries[] = {
        {0, 0, 1, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, offsetof(TemplateData, tlas), 0},
        {1, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, offsetof(TemplateData, buffer), 0}};
    const VkDescriptorUpdateTemplateCreateInfo template = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = COUNT(entries),
        .pDescriptorUpdateEntries = entries,
        .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
        .descriptorSetLayout = scene->set_layouts[1],
        .pipelineBindPoint = side->point,
        .pipelineLayout = side->layout,
        .set = 1,
    };
    CHECK(vkCreateDescriptorUpdateTemplate(device.handle, &template, NULL, &side->template));
    OWN(vkDestroyDescriptorUpdateTemplate, side->template);
}

/* Either the two sides have equal layouts with a push constant range for each, or each has a layout of its
 * own, and their ranges overlap. */
static Scene *build_scene(Method method, bool overlapping_ranges)
{
    Scene *scene = allocate(1, sizeof *scene);
    uint32_t values[TLAS_COUNT][VALUE_STRIDE / sizeof(uint32_t)] = {{0}, {1}, {2}};
    *scene = (Scene){
        .method = method,
        .tlases = build_tlas_array(),
        .log = buffer_with_data("log", &(Log){0}, sizeof(Log), 0),
        .values = buffer_with_data("values", values, sizeof values, 0),
        .rays = {VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, .range = {VK_SHADER_STAGE_RAYGEN_BIT_KHR, 4, 4}},
        .compute = {VK_PIPELINE_BIND_POINT_COMPUTE,
                    .range = {VK_SHADER_STAGE_COMPUTE_BIT, overlapping_ranges ? 4 : 20, 4}},
        .command_buffer = commands(),
    };
    create_sets(scene);
    const VkPushConstantRange ranges[] = {scene->rays.range, scene->compute.range};
    create_layout(scene, &scene->rays, overlapping_ranges ? 1 : 2, ranges);
    create_layout(scene, &scene->compute, overlapping_ranges ? 1 : 2,
                  overlapping_ranges ? &ranges[1] : ranges);

    VkRayTracingPipelineCreateInfoKHR info = describe_pipeline(0, 1, &(Group){.raygen = STAGE(state_rgen)});
    info.layout = scene->rays.layout;
    scene->rays.pipeline = ray_pipeline(info);
    scene->sbt = sbt_of(1, sbt_records(scene->rays.pipeline, 1));
    VkShaderModule module = shader_module(overlapping_ranges ? SHADER(low_comp) : SHADER(high_comp));
    scene->compute.pipeline = pipeline_of(stage_of(VK_SHADER_STAGE_COMPUTE_BIT, module, NULL),
                                          scene->compute.layout, VK_NULL_HANDLE);
    return scene;
}

static void set_dynamic(const Scene *scene, Side *side, uint8_t value)
{
    side->dynamic = value;
    vkCmdBindDescriptorSets(scene->command_buffer, side->point, side->layout, 0, 1, &scene->first_set, 1,
                            &(uint32_t){value * VALUE_STRIDE});
}

/* What a push points to is overwritten as soon as the call returns. */
static void set_tlas(const Scene *scene, Side *side, uint8_t value)
{
    side->tlas = value;
    if (scene->method == BIND_SETS) {
        vkCmdBindDescriptorSets(scene->command_buffer, side->point, side->layout, 1, 1,
                                &scene->second_sets[value], 0, NULL);
        return;
    }
    const VkWriteDescriptorSet *writes = second_set_writes(scene, VK_NULL_HANDLE, value);
    TemplateData *data =
        duplicate(&(TemplateData){scene->tlases->handles[value], *writes[1].pBufferInfo}, sizeof *data);
    const PFN_vkCmdPushDescriptorSetKHR push = DEVICE_FUNCTION(vkCmdPushDescriptorSetKHR);
    const PFN_vkCmdPushDescriptorSetWithTemplateKHR push_template =
        DEVICE_FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR);
    if (scene->method == PUSH_TEMPLATE)
        push_template(scene->command_buffer, side->template, side->layout, 1, data);
    else
        for (uint32_t i = 0; i < 2; i++)
            push(scene->command_buffer, side->point, side->layout, 1, 1, &writes[i]);
    memset(data, 0xFF, sizeof *data);
    memset((void *)writes[1].pBufferInfo, 0xFF, sizeof *writes[1].pBufferInfo);
}

static void set_constant(const Scene *scene, Side *side, uint8_t value)
{
    side->constant = value;
    vkCmdPushConstants(scene->command_buffer, side->layout, side->range.stageFlags, side->range.offset,
                       side->range.size, &(uint32_t){value});
}

static void set_all(const Scene *scene, Side *side, uint8_t value)
{
    vkCmdBindPipeline(scene->command_buffer, side->point, side->pipeline);
    set_dynamic(scene, side, value);
    set_tlas(scene, side, value);
    set_constant(scene, side, value);
}

static void run_with(Scene *scene, const Side *side, TraceCommand command)
{
    if (side == &scene->rays)
        record_trace(scene->command_buffer, command, &scene->sbt, (VkTraceRaysIndirectCommandKHR){1, 1, 1});
    else
        vkCmdDispatch(scene->command_buffer, 1, 1, 1);
    const VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    barrier(scene->command_buffer, stages, VK_ACCESS_SHADER_WRITE_BIT, stages,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    scene->expected.words[scene->expected.count++] =
        (side->dynamic << 24) | (side->tlas << 16) | (side->tlas << 8) | side->constant;
}

static void run(Scene *scene, const Side *side)
{
    run_with(scene, side, TRACE_DIRECT);
}

static void expect_logged_state(const Scene *scene)
{
    expect_log(buffer_read(scene->log), scene->expected.count, scene->expected.words);
}

/* Both sides run after each change to either, and after a build. */
static void interleave(Scene *scene)
{
    Side *rays = &scene->rays, *compute = &scene->compute;
    set_all(scene, rays, 1);
    set_all(scene, compute, 2);
    run(scene, rays);
    run(scene, compute);

    void (*const setters[])(const Scene *, Side *, uint8_t) = {set_dynamic, set_tlas, set_constant, set_all};
    for (uint32_t step = 0; step < 60; step++) {
        setters[random_below(COUNT(setters))](scene, random_below(2) ? rays : compute,
                                              random_below(TLAS_COUNT));
        if (step % 20 == 10)
            record_builds(scene->command_buffer, 1,
                          (Build[]){plan_build(describe(0, 1, (Geometry[]){terrain(2)}))});
        const bool rays_first = random_below(2);
        run_with(scene, rays_first ? rays : compute, step % TRACE_COMMANDS);
        run_with(scene, rays_first ? compute : rays, step % TRACE_COMMANDS);
    }
}

static void interleave_in_both_levels(Method method, bool overlapping_ranges)
{
    Scene *scene = build_scene(method, overlapping_ranges);
    interleave(scene);
    VkCommandBuffer secondary = scene->command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    interleave(scene);
    CHECK(vkEndCommandBuffer(secondary));
    vkCmdExecuteCommands(commands(), 1, &secondary);

    scene->command_buffer = commands();
    set_all(scene, &scene->compute, 0);
    set_all(scene, &scene->rays, 2);
    run(scene, &scene->rays);
    run(scene, &scene->compute);
    expect_logged_state(scene);
}

TEST(sets_with_dynamic_offsets_and_separate_push_constants)
{
    use_ray_device();
    interleave_in_both_levels(BIND_SETS, false);
}

TEST(push_constants_at_the_same_offset)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation knows of only one layout for push constants");
    use_ray_device();
    interleave_in_both_levels(BIND_SETS, true);
}

TEST(push_descriptors_with_and_without_a_template)
{
    device_push(&(DeviceOptions){.ray_pipelines = true,
                                 .extensions = EXTENSIONS(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)});
    interleave_in_both_levels(PUSH_WRITES, false);
    interleave_in_both_levels(PUSH_TEMPLATE, false);
}

TEST(sets_are_bound_before_the_pipeline_and_outlast_another)
{
    use_ray_device();
    Scene *scene = build_scene(BIND_SETS, false);
    Side *rays = &scene->rays;
    set_dynamic(scene, rays, 2);
    set_tlas(scene, rays, 1);
    set_constant(scene, rays, 2);
    vkCmdBindPipeline(commands(), rays->point, shared_probe());
    vkCmdBindPipeline(commands(), rays->point, rays->pipeline);
    set_constant(scene, rays, 1);
    run(scene, rays);
    expect_logged_state(scene);
}

/* Had it kept them, it would bind sets and a layout that are gone. */
TEST(a_command_buffer_that_begins_again_forgets_its_sets)
{
    use_ray_device();
    Scene *scene = build_scene(BIND_SETS, false);
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    begin_scope();
    Scene *gone = build_scene(BIND_SETS, false);
    gone->command_buffer = command_buffer;
    set_all(gone, &gone->rays, 0);
    set_all(gone, &gone->compute, 0);
    CHECK(vkEndCommandBuffer(command_buffer));
    submit();
    end_scope();

    CHECK(vkBeginCommandBuffer(
        command_buffer, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    scene->command_buffer = command_buffer;
    set_all(scene, &scene->rays, 1);
    run(scene, &scene->rays);
    CHECK(vkEndCommandBuffer(command_buffer));
    submit_commands(command_buffer);
    expect_logged_state(scene);
}

static void bind_for_both(bool with_dynamic_layout)
{
    Scene *scene = build_scene(BIND_SETS, false);
    Side *rays = &scene->rays, *compute = &scene->compute;
    set_all(scene, rays, 0);
    set_all(scene, compute, 0);
    const VkShaderStageFlags stages[] = {rays->range.stageFlags | compute->range.stageFlags,
                                         rays->range.stageFlags};
    const VkPipelineLayoutCreateInfo described = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = COUNT(scene->set_layouts),
        scene->set_layouts, 2, (VkPushConstantRange[]){rays->range, compute->range}};
    const void *chain = with_dynamic_layout ? &described : NULL;
    VkPipelineLayout layout = with_dynamic_layout ? VK_NULL_HANDLE : rays->layout;
    for (uint32_t i = 0; i < COUNT(stages); i++) {
        const VkBindDescriptorSetsInfoKHR sets = {VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO_KHR,
                                                  chain,
                                                  stages[i],
                                                  layout,
                                                  1,
                                                  1,
                                                  &scene->second_sets[i + 1],
                                                  0,
                                                  NULL};
        DEVICE_FUNCTION(vkCmdBindDescriptorSets2KHR)(commands(), &sets);
        const VkPushConstantsInfoKHR constant = {VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO_KHR,
                                                 chain,
                                                 layout,
                                                 rays->range.stageFlags,
                                                 rays->range.offset,
                                                 rays->range.size,
                                                 &(uint32_t){i + 1}};
        DEVICE_FUNCTION(vkCmdPushConstants2KHR)(commands(), &constant);
        rays->tlas = rays->constant = i + 1;
        compute->tlas = 1;
        run(scene, rays);
        run(scene, compute);
    }
    expect_logged_state(scene);
}

TEST(one_call_of_maintenance6_binds_for_both)
{
    device_push_with(
        (DeviceOptions){.ray_pipelines = true, .extensions = EXTENSIONS(VK_KHR_MAINTENANCE_6_EXTENSION_NAME)},
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR);
    bind_for_both(false);
}

/* The driver gets a real layout, so this is tested even where that lacks the feature. */
TEST(a_dynamic_layout_binds_for_both)
{
    const char *extension = VK_NV_PER_STAGE_DESCRIPTOR_SET_EXTENSION_NAME;
    const bool offered = device_has_extension(extension);
    skip_unless(offered || (device.layered && !validation_is_above()), extension);
    VkPhysicalDevicePerStageDescriptorSetFeaturesNV dynamic = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PER_STAGE_DESCRIPTOR_SET_FEATURES_NV,
        .dynamicPipelineLayout = VK_TRUE};
    VkPhysicalDeviceMaintenance6FeaturesKHR maintenance6 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_6_FEATURES_KHR, offered ? &dynamic : NULL, VK_TRUE};
    skip_unless(device_has_extension(VK_KHR_MAINTENANCE_6_EXTENSION_NAME),
                VK_KHR_MAINTENANCE_6_EXTENSION_NAME);
    device_push(&(DeviceOptions){
        .ray_pipelines = true,
        .extensions = EXTENSIONS(VK_KHR_MAINTENANCE_6_EXTENSION_NAME, offered ? extension : NULL),
        .features = &maintenance6});
    bind_for_both(true);
}
