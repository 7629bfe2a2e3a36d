#include "layer/device/hidden_extensions.h"

#include <string.h>

static const char ray_pipelines[] = "it works on the driver's own ray tracing, which the layer replaces";
static const char structures[] = "it is part of the driver's own acceleration structures";

/* Whatever depends on one of these is here too. */
static const HiddenExtension hidden[] = {
    {"VK_HUAWEI_invocation_mask", 371, ray_pipelines},

    {"VK_KHR_opacity_micromap", 624, structures},
    {"VK_EXT_opacity_micromap", 397, structures},
    {"VK_AMDX_dense_geometry_format", 479, structures},
    {"VK_ARM_pipeline_opacity_micromap", 597, structures},
    {"VK_NV_cluster_acceleration_structure", 570, structures},
    {"VK_NV_displacement_micromap", 398, structures},
    {"VK_NV_partitioned_acceleration_structure", 571, structures},
    {"VK_NV_ray_tracing_linear_swept_spheres", 430, structures},
    {"VK_NV_ray_tracing_motion_blur", 328, structures},

    {"VK_NV_command_buffer_inheritance", 560, "the layer cannot know, and so restore, the inherited state"},
    {0},
};

const HiddenExtension *hidden_extension_named(const char *name)
{
    for (const HiddenExtension *row = hidden; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

const HiddenExtension *hidden_extension_of(VkStructureType type)
{
    for (const HiddenExtension *row = hidden; row->name; row++)
        if (row->number == extension_number_of(type))
            return row;
    return NULL;
}
