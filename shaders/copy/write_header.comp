// Finishes serialized data with the specification's header and the checksum.
#version 460
#extension GL_GOOGLE_include_directive : require

#include "copy/checksum.glsl"
#include "copy/serialized.glsl"

layout(push_constant) uniform Arguments {
    uvec2 structure;
    uvec2 data;
    SumAt sum;
    uvec2 driver_uuid_low;
    uvec2 driver_uuid_high;
};

void main()
{
    if (THREAD != 0u)
        return;
    const CoppiceHeader header = CoppiceHeaderAt(serialized_part(structure)).header;
    const uvec4 driver_uuid = uvec4(driver_uuid_low, driver_uuid_high), format_uuid = uvec4(COPPICE_FORMAT_UUID);
    SerializedAt at = SerializedAt(data);
    [[unroll]] for (uint i = 0u; i < 4u; i++) {
        at.header.driver_uuid[i] = driver_uuid[i];
        at.header.format_uuid[i] = format_uuid[i];
    }
    at.header.serialized_size = serialized_size(header);
    at.header.structure_size = structure_size(header);
    at.header.instance_count = uvec2(instance_count(header), 0u);

    const uvec2 body = instance_slot(data, instance_count(header));
    SerializedPairsAt(coppice_element(body, CHECKSUM_QUAD, 16u)).pairs[1].y = take_sum(sum);
}
