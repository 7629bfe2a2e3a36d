#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = 1024, local_size_x_id = 0) in;
layout(constant_id = 1) const uint SUBGROUP_SIZE = 1;
layout(constant_id = 2) const uint TILE = 64;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Cells {
    uint note;
    uint values[];
};

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Tally {
    uint groups;
    uint size[3];
    uint group_size;
    uint subgroup_size;
};
