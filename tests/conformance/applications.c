/* Usage patterns of real applications that the other groups don't cover. */
#include "support/tlas_array.h"

TEST(vulkan_1_1_with_an_extension_named_twice)
{
    device_push(&(DeviceOptions){
        .api_version = VK_API_VERSION_1_1,
        .extensions = EXTENSIONS(VK_KHR_RAY_QUERY_EXTENSION_NAME, VK_KHR_SPIRV_1_4_EXTENSION_NAME)});
    expect_scene(built(scattered_triangles(20), 0));
}

static void run_with_misaligned_scratch(Build planned, uint32_t misalignment)
{
    planned.scratch = buffer_create("misaligned scratch", planned.scratch.size, misalignment);
    planned.info.scratchData.deviceAddress = planned.scratch.address;
    run_builds(1, &planned);
}

TEST(misaligned_scratch)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "validation would object first");
    for (uint32_t count = 30; count <= 3000; count *= 100) {
        AccelStruct *accel_struct = describe(ALLOW_UPDATE, 1, (Geometry[]){terrain(count)});
        run_with_misaligned_scratch(plan_build(accel_struct), 1);
        expect_scene(accel_struct);
        jitter(accel_struct->geometries[0], 0.1f);
        run_with_misaligned_scratch(plan_update(accel_struct, accel_struct), 68);
        expect_scene(accel_struct);
    }
}

TEST(an_update_from_vertices_written_earlier_in_the_command_buffer)
{
    AccelStruct *accel_struct = built(terrain(50), ALLOW_UPDATE);
    jitter(accel_struct->geometries[0], 0.5f);
    const Build refit = plan_update(accel_struct, accel_struct);
    const Buffer vertices = refit.inputs[0].data;
    const Buffer staged = plan_inputs(accel_struct).inputs[0].data;
    buffer_poison(vertices);

    vkCmdCopyBuffer(commands(), staged.handle, vertices.handle, 1,
                    &(VkBufferCopy){staged.offset, vertices.offset, vertices.size});
    barrier(commands(), VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR, VK_ACCESS_SHADER_READ_BIT);
    run_builds(1, &refit);
    expect_scene(accel_struct);
}
