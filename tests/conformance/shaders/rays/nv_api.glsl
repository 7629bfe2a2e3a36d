#version 460
// Invocation x sends a ray along +z through the cell [x, x + 1] of the x axis. Each shader that has a record
// reports its word. NvResult in support/nv_scene.h is the same struct.
#extension GL_NV_ray_tracing : require

struct Result {
    float t;
    uint primitive, instance, record, raygen_record, callable_record;
};

#ifdef NV_API_RGEN
layout(binding = 0) uniform accelerationStructureNV tlases[2];
layout(binding = 1) buffer Results { Result results[]; };
layout(shaderRecordNV) buffer Record { uint word; };
layout(location = 0) rayPayloadNV Result result;
layout(location = 1) callableDataNV uint called;

void main()
{
    uvec3 id = gl_LaunchIDNV, size = gl_LaunchSizeNV;
    traceNV(tlases[1], gl_RayFlagsNoneNV, 0xFF, 0, 1, 1, vec3(float(id.x) + 0.25, 0.25, -1), 0.0, vec3(0, 0, 1), 100.0, 0);
    executeCallableNV(1, 1);
    result.raygen_record = word;
    result.callable_record = called;
    results[(id.z * size.y + id.y) * size.x + id.x] = result;
}
#endif

#ifdef NV_API_RMISS
layout(shaderRecordNV) buffer Record { uint word; };
layout(location = 0) rayPayloadInNV Result result;

void main() { result = Result(-1.0, 0, 0, word, 0, 0); }
#endif

#ifdef NV_API_RCALL
layout(shaderRecordNV) buffer Record { uint word; };
layout(location = 1) callableDataInNV uint called;

void main() { called = word; }
#endif

#ifdef NV_API_RCHIT
layout(shaderRecordNV) buffer Record { uint word; };
layout(location = 0) rayPayloadInNV Result result;

void main() { result = Result(gl_HitTNV, gl_PrimitiveID, gl_InstanceCustomIndexNV, word, 0, 0); }
#endif

#ifdef NV_API_RINT
void main() { reportIntersectionNV(1.5, 0); }
#endif

#ifdef NV_API_RAHIT
void main()
{
    if (gl_PrimitiveID == 1)
        ignoreIntersectionNV();
}
#endif
