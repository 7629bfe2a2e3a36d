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

// Whether the device is lavapipe, whose loads, stores and atomics each take one word of one lane at a time.
layout(constant_id = SERIAL_MEMORY_ID) const bool SERIAL_MEMORY = false;

// The count of a loop that a GPU is to unroll, so that its loads are in flight together. lavapipe takes some 4 ms to
// compile each word that is loaded, so there the count is hidden from the compiler, and one copy serves every
// iteration.
#ifndef KEEP_LOOPS
#define KEEP_LOOPS SERIAL_MEMORY
#endif

uint trip_count(const uint count)
{
    return count + (KEEP_LOOPS ? build.role >> 31 : 0u);
}

GeometryRecord last_geometry;
uint last_geometry_index;

// For a loop over primitives or leaves, in which a lane's geometry seldom changes.
GeometryRecord load_geometry(const uint index)
{
    if (!SERIAL_MEMORY || index != last_geometry_index)
        last_geometry = GEOMETRY(index);
    last_geometry_index = index;
    return last_geometry;
}

void select_build(const uvec2 builds, const uint index)
{
    build_address = coppice_element(builds, index, BuildRecordSize);
    build = BuildAt(build_address).record;
    last_geometry_index = NONE;
}

#endif
