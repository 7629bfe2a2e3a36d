/* Memory comes from the application's allocator, any allocation may fail, and nothing leaks. */
#include <stdlib.h>

#include "support/expect.h"
#include "support/tlas_array.h"
#include "support/world.h"

static const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};

static uint32_t total(const InjectedFailures *failures)
{
    return failures->host + failures->device;
}

/* One of every command. The builds are small and large, presplit and rebraided, direct and indirect. */
typedef struct Work {
    AccelStruct *large, *tlas, *clone, *loaded;
    Build blas_builds[3], updates[2], tlas_build;
    Buffer tlas_range, data;
    VkQueryPool pool;
    VkPipelineLayout push_layout;
} Work;

static void destroy_layout(void *layout)
{
    vkDestroyPipelineLayout(device.handle, *(VkPipelineLayout *)layout, NULL);
}

static VkPipelineLayout layout_with_push_constants(void)
{
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 4},
    };
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device.handle, &info, NULL, &layout));
    DEFER_HANDLE(destroy_layout, layout);
    return layout;
}

static Work plan_work(void)
{
    Work work = {.pool = query_pool(VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR, 1),
                 .push_layout = layout_with_push_constants()};
    AccelStruct *blases[] = {describe(ALLOW_UPDATE, 1, (Geometry[]){terrain(30)}),
                             describe(ALLOW_UPDATE, 1, (Geometry[]){terrain(3000)}),
                             describe(FAST_TRACE, 1, (Geometry[]){splittable(terrain(1100))})};
    const Geometry placed = scattered_instances(24, NULL);
    for (uint32_t i = 0; i < COUNT(blases); i++)
        work.blas_builds[i] = plan_build(blases[i]);
    /* Overlapping instances, mostly of the one BLAS that can be opened. */
    for (uint32_t i = 0; i < placed.count; i++)
        placed.instances[i] = instance_of(blases[i < COUNT(work.updates) ? i : 2], random_transform(0.3f));
    for (uint32_t i = 0; i < COUNT(work.updates); i++) {
        jitter(blases[i]->geometries[0], 0.01f);
        work.updates[i] = plan_update(blases[i], blases[i]);
    }
    work.tlas = describe(FAST_TRACE, 1, &placed);
    work.tlas_build = plan_build(work.tlas);
    work.tlas_range = buffer_with_data("range", work.tlas_build.ranges, sizeof *work.tlas_build.ranges, 0);
    work.large = blases[1];
    work.clone = create_like(work.large, work.large->storage.size);
    work.loaded = create_like(work.large, work.large->storage.size);
    work.data = buffer_create("serialized data", 2 * work.large->storage.size, 0);
    return work;
}

static VkResult record_work(VkCommandBuffer command_buffer, const Work *work)
{
    CHECK(vkResetCommandBuffer(command_buffer, 0));
    CHECK(vkBeginCommandBuffer(command_buffer, &begin));
    vkCmdPushConstants(command_buffer, work->push_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(uint32_t){0});
    record_builds(command_buffer, COUNT(work->blas_builds), work->blas_builds);
    accel_struct_barrier(command_buffer);
    record_builds(command_buffer, COUNT(work->updates), work->updates);
    accel_struct_barrier(command_buffer);
    device.CmdBuildAccelerationStructuresIndirectKHR(command_buffer, 1, &work->tlas_build.info,
                                                     &work->tlas_range.address, &(uint32_t){16},
                                                     &(const uint32_t *){work->tlas_build.counts});
    record_copy(command_buffer, work->large, work->clone, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
    record_serialize(command_buffer, work->large, work->data);
    vkCmdResetQueryPool(command_buffer, work->pool, 0, 1);
    device.CmdWriteAccelerationStructuresPropertiesKHR(
        command_buffer, 1, &work->large->handle, VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR,
        work->pool, 0);
    barrier(command_buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
            VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT);
    record_deserialize(command_buffer, work->data, work->loaded);
    return vkEndCommandBuffer(command_buffer);
}

static void every_command(const InjectedFailures *failures)
{
    const Work work = plan_work();
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    CHECK(vkEndCommandBuffer(command_buffer));
    const uint32_t *lines = count_error_lines();
    const uint32_t before = total(failures);
    CHECK_ALLOCATING(record_work(command_buffer, &work));
    assert_true(*lines > 0);
    assert_int_equal(*lines, total(failures) - before);

    submit_commands(command_buffer);
    REQUIRE(header_of(work.tlas).plain_block != 0, "no instance was opened");
    expect_scene(work.tlas);
    expect_scene(work.clone);
    expect_scene(work.loaded);
}

TEST(each_failure_while_recording_logs_one_line_and_fails_the_command_buffer)
{
    with_allocation_failures(every_command, (DeviceOptions){0});
}

static void destroy_operation(void *operation)
{
    DEVICE_FUNCTION(vkDestroyDeferredOperationKHR)(device.handle, *(VkDeferredOperationKHR *)operation, NULL);
}

static void destroy_slot(void *slot)
{
    vkDestroyPrivateDataSlot(device.handle, *(VkPrivateDataSlot *)slot, NULL);
}

static void destroy_template(void *template)
{
    vkDestroyDescriptorUpdateTemplate(device.handle, *(VkDescriptorUpdateTemplate *)template, NULL);
}

static void make_template(void)
{
    const VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .descriptorUpdateEntryCount = 1,
        .pDescriptorUpdateEntries =
            &(VkDescriptorUpdateTemplateEntry){0, 0, 1, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 0, 8},
        .descriptorSetLayout = trace_set_layout(1),
    };
    VkDescriptorUpdateTemplate template;
    CHECK_ALLOCATING(vkCreateDescriptorUpdateTemplate(device.handle, &info, NULL, &template));
    DEFER_HANDLE(destroy_template, template);
}

static void other_objects(const InjectedFailures *failures)
{
    /* So many queries need memory of their own. */
    const uint32_t before = failures->device;
    VkQueryPool pool = query_pool(VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR, 100000);
    assert_true(failures->device > before);
    make_template();
    VkDeferredOperationKHR operation;
    CHECK_ALLOCATING(DEVICE_FUNCTION(vkCreateDeferredOperationKHR)(device.handle, NULL, &operation));
    DEFER_HANDLE(destroy_operation, operation);

    const VkPrivateDataSlotCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(device.handle, &info, NULL, &slot));
    DEFER_HANDLE(destroy_slot, slot);
    CHECK_ALLOCATING(vkSetPrivateData(device.handle, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool, slot, 7));
    uint64_t value;
    vkGetPrivateData(device.handle, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool, slot, &value);
    assert_int_equal(value, 7);
}

TEST(each_failure_while_creating_other_objects)
{
    with_allocation_failures(other_objects, (DeviceOptions){0});
}

static VkResult record_broad_phase(const World *world, CoppiceRecorder *recorder,
                                   VkCommandBuffer command_buffer)
{
    coppice_recorder_reset(recorder);
    CHECK(vkBeginCommandBuffer(command_buffer, &begin));
    const VkResult result = coppice_cmd_build_broadphase(recorder, &world->broadphase);
    CHECK(vkEndCommandBuffer(command_buffer));
    return result;
}

static void destroy_recorder(void *recorder)
{
    coppice_recorder_destroy(recorder);
}

static void library_alone(const InjectedFailures *failures)
{
    World *world = world_on_this_device(COPPICE_BUILDER_AUTOMATIC);
    Body *row = allocate(50, sizeof *row);
    for (uint32_t i = 0; i < 50; i++)
        row[i] = (Body){.low = {(float)i, 0, 0}, .high = {(float)i + 1.5f, 1, 1}};
    world_plan(world, row, 50);
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    CHECK(vkEndCommandBuffer(command_buffer));

    const uint32_t before = total(failures) - world->logged_errors;
    CoppiceRecorder *recorder;
    CHECK_ALLOCATING(coppice_recorder_create(world->library, command_buffer, &recorder));
    defer(destroy_recorder, recorder);
    CHECK_ALLOCATING(record_broad_phase(world, recorder, command_buffer));
    assert_int_equal(world->logged_errors, total(failures) - before);
    submit_commands(command_buffer);
    assert_int_equal(expect_pairs(world, NULL, 0), 49);
}

TEST(each_failure_of_the_library_without_the_layer)
{
    with_allocation_failures(library_alone, (DeviceOptions){.without_layer = true});
}

/* Everything is created and destroyed in each frame. The triangle moves to z = `depth` by an update. */
static void run_frame(float depth)
{
    begin_scope();
    const Geometry geometry = stacked_triangles(1), placed = instances(1);
    AccelStruct *blas = describe(ALLOW_UPDATE, 1, &geometry);
    record_builds(commands(), 1, (Build[]){plan_build(blas)});
    accel_struct_barrier(commands());
    set_flat_triangle(geometry, 0, vec(0, 0, depth), 1);
    record_builds(commands(), 1, (Build[]){plan_update(blas, blas)});
    accel_struct_barrier(commands());
    placed.instances[0] = instance_of(blas, translation(vec(0, 0, 0)));
    expect_hit(built(placed, 0), ray(vec(0, 0, 0), vec(0, 0, 1)), 0, depth);
    end_scope();
    buffers_release();
}

TEST(memory_use_does_not_grow_from_frame_to_frame)
{
    skip_unless_layered();
    const char *setting = getenv("COPPICE_TEST_FRAMES");
    const unsigned long frames = setting ? strtoul(setting, NULL, 10) : 100;
    REQUIRE(frames > 1, "COPPICE_TEST_FRAMES is not a number above 1");
    device_push(&(DeviceOptions){.count_allocations = true});
    run_frame(1);
    const Usage first = usage_now();
    for (uint32_t frame = 1; frame < frames; frame++) {
        context("frame %u", frame);
        run_frame((float)(1 + (frame % 64)));
        /* The driver's own threads free some things late. */
        expect_usage(first, 16 << 10);
    }
    print_message("%lu frames held %ld bytes in %ld host allocations, and %ld device objects\n", frames,
                  first.bytes, first.allocations, first.device_objects);
}
