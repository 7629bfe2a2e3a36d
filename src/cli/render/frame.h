/* The path tracer's inputs and outputs. C and GLSL both include this. Lengths are in metres, and y is up. */
#ifndef COPPICE_CLI_RENDER_FRAME_H
#define COPPICE_CLI_RENDER_FRAME_H

/* A workgroup covers a square of pixels of this side. */
#define GROUP_SIDE 8

#define MATERIAL_DIFFUSE 0
#define MATERIAL_LEAF 1 /* lets light through */
#define MATERIAL_BARK 2
#define MATERIAL_WATER 3

#ifdef VULKAN
#define uint32_t uint
#define ADDRESS(type) type
#define VkDeviceAddress uvec2
#define STRUCT(type) type
#else
#include "cli/common/vector.h"
#define ADDRESS(type) VkDeviceAddress
#define STRUCT(type) struct type
#endif

/* One for each instance. Plain addresses, since glslang 12 would misalign the load of a reference. */
struct surface {
    VkDeviceAddress vertices;
    VkDeviceAddress indices;
    vec3 colour;
    uint32_t material;
};

struct view {
    vec3 eye;
    float haze; /* the fraction of light that a metre of air scatters */
    vec3 forward;
    float focal_length; /* in heights of the picture */
    vec3 sun_direction;
    float exposure;
    vec3 sun_colour;
    float sky_brightness;
};

/* The push constants. A dispatch adds one sample to each pixel of a band of rows. */
struct frame {
    STRUCT(view) view;
    ADDRESS(Surfaces) surfaces;
    ADDRESS(Pixels) pixels;
    ADDRESS(uvec2) tlas; /* for the heatmap */
    uint32_t width, height, first_row, sample_index, bounces;
};

struct pixel {
    vec3 radiance; /* summed over the samples; in a heatmap, x counts nodes and y leaves */
    uint32_t rays;
};

#ifndef VULKAN
_Static_assert(sizeof(struct surface) == 32 && sizeof(struct view) == 64 && sizeof(struct pixel) == 16,
               "as std430 lays them out");
#endif

#endif
