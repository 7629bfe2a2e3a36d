#include "scene.h"

#include <stdio.h>

/* Records a build of one geometry, and returns the acceleration structure's address. */
static VkDeviceAddress build(VkAccelerationStructureTypeKHR type,
                             const VkAccelerationStructureGeometryKHR *geometry, uint32_t count)
{
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        .type = type, .geometryCount = 1, .pGeometries = geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes;
    coppice_get_build_sizes(coppice, &info, &count, &sizes);
    info.scratchData.deviceAddress = suballocate(NULL, sizes.buildScratchSize);

    const CoppiceBuild one = {
        .size = sizeof one,
        .info = &info,
        .destination = suballocate(NULL, sizes.accelerationStructureSize),
        .ranges = &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = count},
    };
    CHECK(coppice_cmd_build(recorder, 1, &one));
    return one.destination;
}

VkDeviceAddress build_scene(void)
{
    static const float vertices[][3] = {{0, 0, 1}, {-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    static const uint16_t indices[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1};
    const VkAccelerationStructureGeometryKHR triangles = {
        .geometryType = VK_GEOMETRY_TYPE_TRIANGLES_KHR,
        .geometry.triangles = {.vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                               .vertexData.deviceAddress = suballocate(vertices, sizeof vertices),
                               .vertexStride = sizeof *vertices,
                               .maxVertex = 4,
                               .indexType = VK_INDEX_TYPE_UINT16,
                               .indexData.deviceAddress = suballocate(indices, sizeof indices)},
    };
    const VkDeviceAddress pyramid = build(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, &triangles, 4);
    barrier();

    /* The shader draws with the letters from the custom index on. */
    const VkAccelerationStructureInstanceKHR two[] = {
        {{{{1, 0, 0, 1.5f}, {0, 1, 0, 1.5f}, {0, 0, 1, 0}}}, 'a', 0xff, 0, 0, pyramid},
        {{{{0.75f, -0.75f, 0, 4.25f}, {0.75f, 0.75f, 0, 1.5f}, {0, 0, 1, 0}}}, 'W', 0xff, 0, 0, pyramid},
    };
    const VkAccelerationStructureGeometryKHR instances = {
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR,
        .geometry.instances.data.deviceAddress = suballocate(two, sizeof two),
    };
    const VkDeviceAddress tlas = build(VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &instances, 2);
    barrier();
    return tlas;
}

void print_picture(VkDeviceAddress picture)
{
    const uint32_t *characters = (const uint32_t *)(pool.host + (picture - pool.address));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        printf("%c%s", (char)characters[i], i % WIDTH == WIDTH - 1 ? "\n" : "");
}
