// The build that a workgroup works on.
#ifndef RECORD_GLSL
#define RECORD_GLSL

#include "lib/kernel.glsl"
#include "lib/records.h"

layout(buffer_reference, buffer_reference_align = 16) buffer BuildAt { BuildRecord record; };
layout(buffer_reference, buffer_reference_align = 16) buffer GeometryAt { GeometryRecord record; };

#define GEOMETRY(index) GeometryAt(coppice_element(build.geometries, index, GeometryRecordSize)).record

BuildRecord build;

void select_build(const uvec2 builds, const uint index)
{
    build = BuildAt(coppice_element(builds, index, BuildRecordSize)).record;
}

#endif
