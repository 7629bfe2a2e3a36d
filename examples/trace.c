/* Traces the scene from above and prints the picture, with the library alone: no layer, and no ray tracing in
 * the driver. The shader includes coppice/ray_query.glsl, and gets the TLAS's address as a push constant. */
#include "scene.h"

#include "trace_comp.h"

int main(void)
{
    set_up();
    const VkDeviceAddress picture = suballocate(NULL, PICTURE_SIZE);
    const VkDeviceAddress arguments[] = {build_scene(), picture};

    const VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments},
    };
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
    VkPipeline pipeline = create_pipeline(layout, trace_comp, sizeof trace_comp);

    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, arguments);
    vkCmdDispatch(commands, 1, HEIGHT, 1);
    barrier();
    submit_and_wait();
    print_picture(picture);

    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    tear_down();
    return 0;
}
