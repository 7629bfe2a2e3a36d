// The build that a workgroup works on.
#ifndef RECORD_GLSL
#define RECORD_GLSL

#include "lib/kernel.glsl"
#include "shared/records.h"

layout(buffer_reference, buffer_reference_align = 16) buffer BuildAt { BuildRecord record; };
layout(buffer_reference, buffer_reference_align = 16) buffer GeometryAt { GeometryRecord record; };

#define GEOMETRY(index) GeometryAt(coppice_element(build.geometries, index, GeometryRecordSize)).record

BuildRecord build;
uvec2 build_address;

// The count of a loop that a GPU is to unroll, so that its loads are in flight together. lavapipe takes some 4 ms to
// compile each word that is loaded, so there the count is hidden from the compiler, and one copy serves every
// iteration.
#ifndef KEEP_LOOPS
layout(constant_id = KEEP_LOOPS_ID) const bool KEEP_LOOPS = false;
#endif

uint trip_count(const uint count)
{
    return count + (KEEP_LOOPS ? build.role >> 31 : 0u);
}

void select_build(const uvec2 builds, const uint index)
{
    build_address = coppice_element(builds, index, BuildRecordSize);
    build = BuildAt(build_address).record;
}

#endif
