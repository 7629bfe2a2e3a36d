/* Command buffers of every kind, and the synchronisation between commands. */
#include <pthread.h>

#include "support/expect.h"
#include "support/tlas_array.h"

/* A small and a large BLAS, and a TLAS over both. */
typedef struct Frame {
    AccelStruct *blases[2], *tlas;
    Build blas_builds[2], tlas_build;
} Frame;

static Frame plan_frame(void)
{
    Frame frame;
    const Geometry placed = scattered_instances(4, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        frame.blases[i] = describe(0, 1, (Geometry[]){terrain(i ? 1100 : 50)});
        frame.blas_builds[i] = plan_build(frame.blases[i]);
        placed.instances[i].blas = placed.instances[i + 2].blas = frame.blases[i];
    }
    frame.tlas = describe(0, 1, &placed);
    frame.tlas_build = plan_build(frame.tlas);
    return frame;
}

/* Allocates nothing, so any thread may call it. */
static void record_frame(VkCommandBuffer command_buffer, const Frame *frame)
{
    const Build *builds[] = {&frame->blas_builds[0], &frame->blas_builds[1], &frame->tlas_build};
    for (uint32_t i = 0; i < COUNT(builds); i++) {
        const VkAccelerationStructureBuildRangeInfoKHR *ranges = builds[i]->ranges;
        if (builds[i] == &frame->tlas_build)
            accel_struct_barrier(command_buffer);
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

static void check_build_and_trace_with(void (*before_rays)(VkCommandBuffer command_buffer))
{
    const Frame frame = plan_frame();
    const Ray *rays = sample_rays(frame.tlas, 64);
    const Trace prepared = trace_prepare(64, rays);
    record_frame(commands(), &frame);
    before_rays(commands());
    trace_record(commands(), &prepared, frame.tlas, query_shader());
    assert_true(expect_results(frame.tlas, 64, rays, trace_collect(&prepared)) > 0);
}

static void legacy_barrier(VkCommandBuffer command_buffer)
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

static void synchronization2_barrier(VkCommandBuffer command_buffer)
{
    vkCmdPipelineBarrier2(command_buffer, (VkDependencyInfo[]){build_to_rays()});
}

static void destroy_event(void *event)
{
    vkDestroyEvent(device.handle, *(VkEvent *)event, NULL);
}

static void event_and_timestamp(VkCommandBuffer command_buffer)
{
    VkEvent event;
    CHECK(vkCreateEvent(device.handle, &(VkEventCreateInfo){.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO},
                        NULL, &event));
    DEFER_HANDLE(destroy_event, event);
    VkQueryPool pool = query_pool(VK_QUERY_TYPE_TIMESTAMP, 1);
    vkCmdResetQueryPool(command_buffer, pool, 0, 1);
    vkCmdWriteTimestamp(command_buffer, VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, pool, 0);
    const VkDependencyInfo dependency = build_to_rays();
    vkCmdSetEvent2(command_buffer, event, &dependency);
    vkCmdWaitEvents2(command_buffer, 1, &event, &dependency);
}

TEST(builds_and_rays_in_one_command_buffer)
{
    check_build_and_trace_with(legacy_barrier);
    check_build_and_trace_with(synchronization2_barrier);
    check_build_and_trace_with(event_and_timestamp);
}

TEST(a_queue_without_graphics)
{
    device_push(&(DeviceOptions){.compute_only = true});
    check_build_and_trace_with(legacy_barrier);
}

TEST(a_secondary_command_buffer)
{
    const Frame frame = plan_frame();
    vkCmdExecuteCommands(commands(), 1,
                         (VkCommandBuffer[]){recorded_frame(&frame, VK_COMMAND_BUFFER_LEVEL_SECONDARY)});
    submit();
    expect_scene(frame.tlas);
}

TEST(a_command_buffer_reads_its_inputs_at_each_submission)
{
    const Frame frame = plan_frame();
    VkCommandBuffer recorded = recorded_frame(&frame, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    for (int run = 0; run < 2; run++) {
        for (uint32_t i = 0; i < 2; i++) {
            jitter(frame.blases[i]->geometries[0], 0.05f);
            buffer_write(frame.blas_builds[i].inputs[0].data, frame.blases[i]->geometries[0].vertices);
            frame.blases[i]->contents = contents_of(frame.blases[i]);
        }
        submit_commands(recorded);
        expect_scene(frame.tlas);
    }
}

TEST(a_command_buffer_is_reset_and_recorded_again)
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
        expect_scene(frame.tlas);
    }
}

TEST(builds_share_scratch_across_a_barrier)
{
    Frame frame = plan_frame();
    Build *builds = frame.blas_builds;
    assert_true(builds[0].scratch.size <= builds[1].scratch.size);
    builds[0].info.scratchData = builds[1].info.scratchData;
    for (uint32_t i = 2; i--;) {
        record_builds(commands(), 1, &builds[i]);
        accel_struct_barrier(commands());
    }
    run_builds(1, &frame.tlas_build);
    expect_scene(frame.tlas);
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
    device_push(&(DeviceOptions){0});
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
        expect_scene(workers[i].frame.tlas);
    }
}

typedef struct Creator {
    pthread_t thread;
    pthread_barrier_t *start;
    Buffer storage;
    VkPrivateDataSlot slot;
    /* cmocka can fail a test only from the main thread. */
    uint32_t errors;
} Creator;

static bool create_and_destroy_objects(const Creator *creator)
{
    const VkAccelerationStructureCreateInfoKHR accel_struct_info = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = creator->storage.handle,
        .offset = creator->storage.offset,
        .size = creator->storage.size,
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
    VkAccelerationStructureKHR accel_struct;
    VkBuffer buffer;
    VkQueryPool queries;
    if (device.CreateAccelerationStructureKHR(device.handle, &accel_struct_info, NULL, &accel_struct) ||
        vkSetPrivateData(device.handle, type, (uint64_t)accel_struct, creator->slot,
                         creator->storage.offset) ||
        vkCreateBuffer(device.handle, &buffer_info, NULL, &buffer) ||
        vkCreateQueryPool(device.handle, &queries_info, NULL, &queries) ||
        vkCreateCommandPool(device.handle, &pool_info, NULL, &commands_info.commandPool) ||
        vkAllocateCommandBuffers(device.handle, &commands_info, (VkCommandBuffer[1]){0}))
        return false;
    uint64_t value;
    vkGetPrivateData(device.handle, type, (uint64_t)accel_struct, creator->slot, &value);
    vkDestroyCommandPool(device.handle, commands_info.commandPool, NULL);
    vkDestroyQueryPool(device.handle, queries, NULL);
    vkDestroyBuffer(device.handle, buffer, NULL);
    device.DestroyAccelerationStructureKHR(device.handle, accel_struct, NULL);
    return value == creator->storage.offset;
}

static void *create_repeatedly(void *argument)
{
    Creator *creator = argument;
    pthread_barrier_wait(creator->start);
    for (int round = 0; round < 200; round++)
        creator->errors += !create_and_destroy_objects(creator);
    return NULL;
}

TEST(many_threads_create_and_destroy_objects_at_once)
{
    push_device_with(NULL, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES);
    const VkPrivateDataSlotCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(device.handle, &info, NULL, &slot));
    Creator creators[4];
    pthread_barrier_t start;
    assert_int_equal(pthread_barrier_init(&start, NULL, COUNT(creators)), 0);
    for (Creator *creator = creators; creator < creators + COUNT(creators); creator++) {
        *creator = (Creator){.start = &start, .storage = buffer_create("structure", 1024, 0), .slot = slot};
        assert_int_equal(pthread_create(&creator->thread, NULL, create_repeatedly, creator), 0);
    }
    uint32_t errors = 0;
    for (Creator *creator = creators; creator < creators + COUNT(creators); creator++) {
        pthread_join(creator->thread, NULL);
        errors += creator->errors;
    }
    pthread_barrier_destroy(&start);
    vkDestroyPrivateDataSlot(device.handle, slot, NULL);
    assert_int_equal(errors, 0);
}
