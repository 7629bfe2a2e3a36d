/* The three trace commands, and how they fit among other commands. */
#include "support/probe.h"

#include "rays_launch.h"

typedef VkTraceRaysIndirectCommandKHR Size;

#define RAY_STAGE VK_PIPELINE_STAGE_RAY_TRACING_SHADER_BIT_KHR

static uint32_t volume(Size size)
{
    return size.width * size.height * size.depth;
}

/* A launch of launch.glsl. In place of logs it has a zeroed word for each invocation, and one to spare. */
static Launch plan_count_with(VkPipeline pipeline, Size size)
{
    Launch launch = plan_launch(pipeline, 1, NULL, 1, &(TraceCall){.argument = 0});
    const size_t bytes = (volume(size) + 1) * sizeof(uint32_t);
    launch.logs = buffer_with_data("words", allocate(1, bytes), bytes, 0);
    write_buffer_descriptor(launch.set, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, launch.logs);
    launch.size = size;
    return launch;
}

static Launch plan_count(Size size)
{
    return plan_count_with(shared_pipeline(0, 1, &(Group){.raygen = STAGE(count_rgen)}), size);
}

static void record_launch(VkCommandBuffer command_buffer, TraceCommand command, const Launch *launch)
{
    bind_launch(command_buffer, launch);
    record_trace(command_buffer, command, &launch->sbt, launch->size);
}

/* Each invocation ran so many times. Submits the commands being recorded. */
static void expect_counted(const Launch *launch, uint32_t times)
{
    const uint32_t *words = (const uint32_t *)collect_logs(launch);
    const Size size = launch->size;
    for (uint32_t i = 0; i < volume(size); i++) {
        const uint32_t x = i % size.width, y = i / size.width % size.height, z = i / size.width / size.height;
        const uint32_t wanted = times * (x + 3 * y + 5 * z + size.depth);
        REQUIRE(words[i] == wanted, "invocation (%u, %u, %u) left %u, not %u", x, y, z, words[i], wanted);
    }
    assert_int_equal(words[volume(size)], 0);
}

static void expect_launch(TraceCommand command, Size size)
{
    context("command %d, %u by %u by %u", command, size.width, size.height, size.depth);
    const Launch launch = plan_count(size);
    record_launch(commands(), command, &launch);
    expect_counted(&launch, 1);
}

static void expect_each_command_launches(uint32_t count, const Size *sizes)
{
    use_ray_device();
    for (TraceCommand command = 0; command < TRACE_COMMANDS; command++)
        for (uint32_t i = 0; i < count; i++)
            expect_launch(command, sizes[i]);
}

TEST(each_invocation_of_a_launch_runs_once)
{
    const Size sizes[] = {{1, 1, 1}, {63, 1, 1}, {65, 1, 3}, {1, 9, 1}, {7, 5, 3}, {17, 16, 2}, {1, 1, 70}};
    expect_each_command_launches(COUNT(sizes), sizes);
}

TEST(an_empty_launch_runs_nothing)
{
    const Size sizes[] = {{0, 4, 4}, {4, 0, 4}, {4, 4, 0}};
    expect_each_command_launches(COUNT(sizes), sizes);
}

TEST(a_launch_may_need_more_workgroups_than_one_dimension_holds)
{
    use_ray_device();
    const Size sizes[TRACE_COMMANDS] = {{64 * 65535 + 1, 1, 1}, {1, 8 * 65535 + 1, 1}, {1, 2, 2 * 65535 + 1}};
    for (TraceCommand command = 0; command < TRACE_COMMANDS; command++)
        expect_launch(command, sizes[command]);
}

TEST(the_indirect_commands_find_all_four_tables)
{
    use_ray_device();
    Launch launch = plan_probe(shared_probe());
    /* Each table is apart from the others, and has only its own kind of record. */
    const SbtRecord *all = sbt_records(launch.pipeline, PROBE_GROUPS);
    SbtRecord misses[PROBE_GROUPS] = {[MISS_GROUP] = all[MISS_GROUP], all[TAGGED_MISS_GROUP]};
    SbtRecord hits[PROBE_GROUPS] = {[TRIANGLE_GROUP] = all[TRIANGLE_GROUP], all[AABB_GROUP]};
    launch.sbt.miss = sbt_of(TAGGED_MISS_GROUP + 1, misses).miss;
    launch.sbt.hit = sbt_of(EMPTY_GROUP + 1, hits).hit;
    launch.sbt.callable.deviceAddress += CALLABLE_GROUP * sizeof *all;
    launch.sbt.callable.size = sizeof *all;
    launch.sbt.callable.stride = 0;
    for (TraceCommand command = TRACE_INDIRECT; command < TRACE_COMMANDS; command++) {
        context("command %d", command);
        record_launch(commands(), command, &launch);
        expect_probe_logs(collect_logs(&launch));
    }
}

static void record_indirect_size(VkCommandBuffer command_buffer, const Launch *launch, Buffer size)
{
    skip_unless(device.ray_pipeline_features.rayTracingPipelineTraceRaysIndirect, "no indirect traces");
    const PFN_vkCmdTraceRaysIndirectKHR trace_rays = DEVICE_FUNCTION(vkCmdTraceRaysIndirectKHR);
    const VkStridedDeviceAddressRegionKHR none = {0};
    bind_launch(command_buffer, launch);
    trace_rays(command_buffer, &launch->sbt.raygen, &none, &none, &none, size.address);
}

TEST(one_trace_writes_the_size_of_the_next)
{
    use_ray_device();
    const Launch first = plan_count((Size){3, 1, 1}), second = plan_count((Size){1, 2, 3});
    record_launch(commands(), TRACE_DIRECT, &first);
    barrier(commands(), RAY_STAGE, VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
            VK_ACCESS_INDIRECT_COMMAND_READ_BIT);
    record_indirect_size(commands(), &second, first.logs);
    expect_counted(&second, 1);
}

TEST(an_indirect_size_is_read_at_each_submission)
{
    use_ray_device();
    const Size sizes[] = {{20, 9, 1}, {0, 1, 1}, {3, 1, 2}};
    Launch launch = plan_count(sizes[0]);
    const Buffer size = buffer_create("launch size", sizeof(Size), 0);
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_indirect_size(command_buffer, &launch, size);
    CHECK(vkEndCommandBuffer(command_buffer));
    for (uint32_t i = 0; i < COUNT(sizes); i++) {
        launch.size = sizes[i];
        buffer_write(size, &launch.size);
        submit_commands(command_buffer);
        expect_counted(&launch, 1);
    }
}

TEST(many_traces_of_each_kind_share_a_command_buffer)
{
    use_ray_device();
    const Launch launches[] = {plan_count((Size){9, 1, 1}), plan_count((Size){3, 10, 2})};
    for (uint32_t i = 0; i < 2 * 150; i++) {
        record_launch(commands(), i % TRACE_COMMANDS, &launches[i % 2]);
        barrier(commands(), RAY_STAGE, VK_ACCESS_SHADER_WRITE_BIT, RAY_STAGE,
                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    }
    expect_counted(&launches[0], 150);
    expect_counted(&launches[1], 150);
}

TEST(a_table_is_written_just_before_its_trace)
{
    use_ray_device();
    skip_unless(device.has_maintenance1, VK_KHR_RAY_TRACING_MAINTENANCE_1_EXTENSION_NAME);
    Launch launch = plan_count((Size){5, 1, 1});
    const Buffer table = buffer_create("SBT", sizeof(SbtRecord), 0);
    launch.sbt.raygen.deviceAddress = table.address;
    vkCmdUpdateBuffer(commands(), table.handle, table.offset, table.size, sbt_records(launch.pipeline, 1));
    const VkMemoryBarrier2 written = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL,      VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
        VK_ACCESS_2_TRANSFER_WRITE_BIT,     RAY_STAGE, VK_ACCESS_2_SHADER_BINDING_TABLE_READ_BIT_KHR};
    vkCmdPipelineBarrier2(commands(),
                          &(VkDependencyInfo){VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1,
                                              .pMemoryBarriers = &written});
    record_launch(commands(), TRACE_DIRECT, &launch);
    expect_counted(&launch, 1);
}

TEST(events_and_timestamps_take_the_ray_tracing_stage)
{
    use_ray_device();
    VkEvent event;
    CHECK(vkCreateEvent(device.handle, &(VkEventCreateInfo){.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO},
                        NULL, &event));
    OWN(vkDestroyEvent, event);
    VkQueryPool pool = query_pool(VK_QUERY_TYPE_TIMESTAMP, 1);
    vkResetQueryPool(device.handle, pool, 0, 1);
    const Launch launch = plan_count((Size){5, 2, 1});

    record_launch(commands(), TRACE_DIRECT, &launch);
    vkCmdSetEvent(commands(), event, RAY_STAGE);
    const VkMemoryBarrier written = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdWaitEvents(commands(), 1, &event, RAY_STAGE, RAY_STAGE, 1, &written, 0, NULL, 0, NULL);
    record_launch(commands(), TRACE_DIRECT, &launch);
    vkCmdWriteTimestamp(commands(), RAY_STAGE, pool, 0);
    expect_counted(&launch, 2);
    assert_int_equal(vkGetEventStatus(device.handle, event), VK_EVENT_SET);
    CHECK(vkGetQueryPoolResults(device.handle, pool, 0, 1, sizeof(uint64_t), &(uint64_t){0}, 0,
                                VK_QUERY_RESULT_64_BIT));
}

static void expect_each_command_counts(void (*before)(VkCommandBuffer), void (*after)(VkCommandBuffer))
{
    const Launch launch = plan_count((Size){5, 2, 1});
    for (TraceCommand command = 0; command < TRACE_COMMANDS; command++) {
        context("command %d", command);
        if (before)
            before(commands());
        record_launch(commands(), command, &launch);
        if (after)
            after(commands());
        expect_counted(&launch, 1);
    }
}

TEST(traces_ignore_conditional_rendering)
{
    push_device_with_conditions((DeviceOptions){.ray_pipelines = true});
    expect_each_command_counts(begin_false_condition, DEVICE_FUNCTION(vkCmdEndConditionalRenderingEXT));
}

TEST(a_queue_without_graphics_traces)
{
    device_push(&(DeviceOptions){.ray_pipelines = true, .compute_only = true});
    expect_each_command_counts(NULL, NULL);
}

TEST(an_application_of_vulkan_1_1_traces)
{
    device_push(&(DeviceOptions){.ray_pipelines = true, .api_version = VK_API_VERSION_1_1});
    expect_each_command_counts(NULL, NULL);
}

static VkResult record_two_traces(VkCommandBuffer command_buffer, const Launch *launch, Buffer size)
{
    CHECK(vkResetCommandBuffer(command_buffer, 0));
    CHECK(vkBeginCommandBuffer(
        command_buffer, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    record_launch(command_buffer, TRACE_DIRECT, launch);
    barrier(command_buffer, RAY_STAGE, VK_ACCESS_SHADER_WRITE_BIT, RAY_STAGE, VK_ACCESS_SHADER_WRITE_BIT);
    record_indirect_size(command_buffer, launch, size);
    return vkEndCommandBuffer(command_buffer);
}

static void link_and_trace(const InjectedFailures *failures)
{
    const Group group = {.raygen = specialized(STAGE(count_rgen), WORDS(0), (uint32_t[]){1})};
    VkPipeline library = ray_pipeline(
        with_libraries(describe_pipeline(0, 1, &group), VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 0, NULL));
    VkPipeline pipeline = ray_pipeline(with_libraries(describe_pipeline(0, 0, NULL), 0, 1, &library));
    const Launch launch = plan_count_with(pipeline, (Size){5, 2, 1});
    const Buffer size = buffer_with_data("launch size", &launch.size, sizeof launch.size, 0);
    VkCommandBuffer command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    const uint32_t before = failures->host;
    CHECK_ALLOCATING(record_two_traces(command_buffer, &launch, size));
    assert_true(failures->host > before);
    submit_commands(command_buffer);
    expect_counted(&launch, 2);
}

TEST(each_allocation_from_the_shader_module_to_the_trace_may_fail)
{
    with_allocation_failures(link_and_trace, (DeviceOptions){.ray_pipelines = true});
}
