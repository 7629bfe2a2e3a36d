// Reads the shader binding tables. A record outside its table, or in a null one, names no shader.
#ifndef COPPICE_SBT_GLSL
#define COPPICE_SBT_GLSL

#include "ray_pipeline/launch.glsl"

layout(buffer_reference, buffer_reference_align = 4) readonly restrict buffer GroupHandleAt {
    GroupHandle handle;
};

// The record of the shader that starts next.
uvec2 sbt_record;

uvec2 shader_record_address()
{
    return coppice_add(sbt_record, uvec2(GroupHandleSize, 0u));
}

GroupHandle select_record(const uint table, const uint index)
{
    const Sbt sbt = LAUNCH.tables[table];
    const uvec2 address = coppice_element(sbt.address, index, sbt.stride);
    sbt_record = index < sbt.count ? address : arguments.launch;
    return GroupHandleAt(sbt_record).handle;
}

#endif
