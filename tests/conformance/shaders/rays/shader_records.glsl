#version 460
// Stages that read their shader records, and different parts of the push constants.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

struct Pair {
    uint first;
    float second;
};

layout(shaderRecordEXT, std430) buffer Record {
    uint index;
    layout(offset = 16) vec3 vector;
    layout(row_major) mat2 matrix;
    Pair pairs[2];
    uint rest[8];
} record;

void put_record()
{
    Pair pairs[2] = record.pairs;
    put(record.index);
    put(record.vector);
    put(vec3(record.matrix[0], record.matrix[1][argument()]));
    put(pairs[argument()].second);
    put(record.rest[6 + argument()]);
}

#ifdef RECORDS_RGEN
layout(push_constant) uniform Constants { float all[32]; };
layout(location = 0) rayPayloadEXT uint payload;

void main()
{
    TRACE(0)
    put_record();
    put(all[31 * argument()]);
}
#endif

#ifdef RECORDS_RCHIT
layout(push_constant) uniform Constants { layout(offset = 64) mat4 matrix; };
layout(location = 0) rayPayloadInEXT uint payload;
layout(location = 0) callableDataEXT uint data;

void main()
{
    executeCallableEXT(2, 0);
    put_record();
    put(matrix[2][argument()]);
}
#endif

#ifdef RECORDS_RCALL
layout(push_constant) uniform Constants { layout(offset = 20) float one; };
layout(location = 0) callableDataInEXT uint data;

void main()
{
    put_record();
    put(one);
}
#endif
