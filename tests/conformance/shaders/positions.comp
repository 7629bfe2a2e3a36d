#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing_position_fetch : require
#define FETCH_POSITIONS
#include "details.glsl"
