/* Command buffers of every sort, and the synchronisation between commands. */
#include <pthread.h>

#include "support/expect.h"
#include "support/towers.h"

/* A small and a large bottom level, and a top level over both. */
typedef struct Frame {
    Structure *bottoms[2], *top;
    Build bottom_builds[2], top_build;
} Frame;

static Frame plan_frame(void)
{
    Frame frame;
    const Geometry placed = scattered_instances(4, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        frame.bottoms[i] = describe(0, 1, (Geometry[]){terrain(i ? 1100 : 50)});
        frame.bottom_builds[i] = plan_build(frame.bottoms[i]);
        placed.instances[i].of = placed.instances[i + 2].of = frame.bottoms[i];
    }
    frame.top = describe(0, 1, &placed);
    frame.top_build = plan_build(frame.top);
    return frame;
}

/* Allocates nothing, so any thread may call it. */
static void record_frame(VkCommandBuffer command_buffer, const Frame *frame)
{
    const Build *builds[] = {&frame->bottom_builds[0], &frame->bottom_builds[1], &frame->top_build};
    for (uint32_t i = 0; i < COUNT(builds); i++) {
        const VkAccelerationStructureBuildRangeInfoKHR *ranges = builds[i]->ranges;
        if (builds[i] == &frame->top_build)
            structure_barrier(command_buffer);
        device.CmdBuildAccelerationStructuresKHR(command_buffer, 1, &builds[i]->info, &ranges);
    }
}

static VkCommandBuffer recorded_frame(const Frame *frame, VkCommandBufferLevel level)
{
    VkCommandBuffer command_buffer = begin_commands(level);
    record_frame(command_buffer, frame);
    CHECK(vkEndCommandBuffer(command_buffer));
    return command_buffer;
}

static void expect_one_command_buffer_to_do(void (*before_rays)(VkCommandBuffer command_buffer))
{
    const Frame frame = plan_frame();
    const Ray *rays = probing_rays(frame.top, 64);
    const Trace prepared = trace_prepare(64, rays);
    record_frame(commands(), &frame);
    before_rays(commands());
    trace_record(commands(), &prepared, frame.top, query_shader());
    assert_true(expect_results(frame.top, 64, rays, trace_collect(&prepared)) > 0);
}

static void first_api_barrier(VkCommandBuffer command_buffer)
{
    barrier(command_buffer, VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
            VK_ACCESS_ACCELERATION_STRUCTURE_WRITE_BIT_KHR, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_ACCELERATION_STRUCTURE_READ_BIT_KHR);
}

static VkDependencyInfo build_to_rays(void)
{
    static const VkMemoryBarrier2 memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR,
        .srcAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR,
        .dstStageMask = VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
        .dstAccessMask = VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR,
    };
    return (VkDependencyInfo){
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &memory};
}

static void second_api_barrier(VkCommandBuffer command_buffer)
{
    vkCmdPipelineBarrier2(command_buffer, (VkDependencyInfo[]){build_to_rays()});
}

static void destroy_event(void *event)
{
    vkDestroyEvent(device.handle, event, NULL);
}

static void event_and_timestamp(VkCommandBuffer command_buffer)
{
    VkEvent event;
    CHECK(vkCreateEvent(device.handle, &(VkEventCreateInfo){.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO},
                        NULL, &event));
    defer(destroy_event, event);
    VkQueryPool pool = query_pool(VK_QUERY_TYPE_TIMESTAMP, 1);
    vkCmdResetQueryPool(command_buffer, pool, 0, 1);
    vkCmdWriteTimestamp(command_buffer, VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, pool, 0);
    const VkDependencyInfo dependency = build_to_rays();
    vkCmdSetEvent2(command_buffer, event, &dependency);
    vkCmdWaitEvents2(command_buffer, 1, &event, &dependency);
}

TEST(builds_and_rays_in_one_command_buffer)
{
    expect_one_command_buffer_to_do(first_api_barrier);
    expect_one_command_buffer_to_do(second_api_barrier);
    expect_one_command_buffer_to_do(event_and_timestamp);
}

TEST(a_queue_without_graphics)
{
    device_enter(&(DeviceOptions){.compute_only = true});
    expect_one_command_buffer_to_do(first_api_barrier);
}

TEST(a_secondary_command_buffer)
{
    const Frame frame = plan_frame();
    vkCmdExecuteCommands(commands(), 1,
                         (VkCommandBuffer[]){recorded_frame(&frame, VK_COMMAND_BUFFER_LEVEL_SECONDARY)});
    submit();
    expect_scene(frame.top);
}

TEST(a_recording_reads_its_inputs_each_time_it_runs)
{
    const Frame frame = plan_frame();
    VkCommandBuffer recorded = recorded_frame(&frame, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int run = 0; run < 2; run++) {
        for (uint32_t i = 0; i < 2; i++) {
            shake(frame.bottoms[i]->geometries[0], 0.05f);
            buffer_write(frame.bottom_builds[i].inputs[0].data, frame.bottoms[i]->geometries[0].vertices);
            frame.bottoms[i]->contents = contents_of(frame.bottoms[i]);
        }
        submit_commands(recorded);
        expect_scene(frame.top);
    }
}

TEST(a_command_buffer_is_reset_and_recorded_anew)
{
    const Frame dropped = plan_frame();
    VkCommandBuffer reused = recorded_frame(&dropped, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int explicitly = 0; explicitly < 2; explicitly++) {
        const Frame frame = plan_frame();
        if (explicitly)
            CHECK(vkResetCommandBuffer(reused, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT));
        CHECK(vkBeginCommandBuffer(
            reused, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
        record_frame(reused, &frame);
        CHECK(vkEndCommandBuffer(reused));
        submit_commands(reused);
        expect_scene(frame.top);
    }
}

TEST(builds_share_scratch_across_a_barrier)
{
    Frame frame = plan_frame();
    Build *builds = frame.bottom_builds;
    assert_true(builds[0].scratch.size <= builds[1].scratch.size);
    builds[0].info.scratchData = builds[1].info.scratchData;
    for (uint32_t i = 2; i--;) {
        record_builds(commands(), 1, &builds[i]);
        structure_barrier(commands());
    }
    run_builds(1, &frame.top_build);
    expect_scene(frame.top);
}

typedef struct Worker {
    pthread_t thread;
    pthread_barrier_t *start;
    Frame frame;
    VkCommandBuffer command_buffer;
    VkResult result;
} Worker;

static void *work(void *argument)
{
    Worker *worker = argument;
    pthread_barrier_wait(worker->start);
    record_frame(worker->command_buffer, &worker->frame);
    worker->result = vkEndCommandBuffer(worker->command_buffer);
    return NULL;
}

/* On a new device, so that the threads race to create the kernels. */
TEST(many_threads_record_at_once)
{
    device_enter(&(DeviceOptions){0});
    Worker workers[6];
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, COUNT(workers)), 0);
    for (uint32_t i = 0; i < COUNT(workers); i++)
        workers[i] = (Worker){.start = &start,
                              .frame = plan_frame(),
                              .command_buffer = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
    for (uint32_t i = 0; i < COUNT(workers); i++)
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (uint32_t i = 0; i < COUNT(workers); i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&start);

    for (uint32_t i = 0; i < COUNT(workers); i++) {
        CHECK(workers[i].result);
        submit_commands(workers[i].command_buffer);
        expect_scene(workers[i].frame.top);
    }
}

typedef struct Maker {
    pthread_t thread;
    pthread_barrier_t *start;
    Buffer storage;
    VkPrivateDataSlot slot;
    /* cmocka can fail a test only from the main thread. */
    uint32_t faults;
} Maker;

static bool make_and_destroy_objects(const Maker *maker)
{
    const VkAccelerationStructureCreateInfoKHR structure_info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = maker->storage.handle,
        .offset = maker->storage.offset,
        .size = maker->storage.size,
        .type = VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR,
    };
    const VkBufferCreateInfo buffer_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                            .size = 256,
                                            .usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR};
    const VkQueryPoolCreateInfo queries_info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                .queryType =
                                                    VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
                                                .queryCount = 4};
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .queueFamilyIndex = device.queue_family};
    VkCommandBufferAllocateInfo commands_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandBufferCount = 1};
    const VkObjectType type = VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR;
    VkAccelerationStructureKHR structure;
    VkBuffer buffer;
    VkQueryPool queries;
    if (device.CreateAccelerationStructureKHR(device.handle, &structure_info, NULL, &structure) ||
        vkSetPrivateData(device.handle, type, (uint64_t)structure, maker->slot, maker->storage.offset) ||
        vkCreateBuffer(device.handle, &buffer_info, NULL, &buffer) ||
        vkCreateQueryPool(device.handle, &queries_info, NULL, &queries) ||
        vkCreateCommandPool(device.handle, &pool_info, NULL, &commands_info.commandPool) ||
        vkAllocateCommandBuffers(device.handle, &commands_info, (VkCommandBuffer[1]){0}))
        return false;
    uint64_t value;
    vkGetPrivateData(device.handle, type, (uint64_t)structure, maker->slot, &value);
    vkDestroyCommandPool(device.handle, commands_info.commandPool, NULL);
    vkDestroyQueryPool(device.handle, queries, NULL);
    vkDestroyBuffer(device.handle, buffer, NULL);
    device.DestroyAccelerationStructureKHR(device.handle, structure, NULL);
    return value == maker->storage.offset;
}

static void *keep_making(void *argument)
{
    Maker *maker = argument;
    pthread_barrier_wait(maker->start);
    for (int round = 0; round < 200; round++)
        maker->faults += !make_and_destroy_objects(maker);
    return NULL;
}

TEST(many_threads_make_and_destroy_objects_at_once)
{
    enter_with(NULL, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES);
    const VkPrivateDataSlotCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(device.handle, &info, NULL, &slot));
    Maker makers[4];
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, COUNT(makers)), 0);
    for (Maker *maker = makers; maker < makers + COUNT(makers); maker++) {
        *maker = (Maker){.start = &start, .storage = buffer_dirty("structure", 1024, 0), .slot = slot};
        assert_int_equal(pthread_create(&maker->thread, NULL, keep_making, maker), 0);
    }
    uint32_t faults = 0;
    for (Maker *maker = makers; maker < makers + COUNT(makers); maker++) {
        pthread_join(maker->thread, NULL);
        faults += maker->faults;
    }
    pthread_barrier_destroy(&start);
    vkDestroyPrivateDataSlot(device.handle, slot, NULL);
    assert_int_equal(faults, 0);
}
