// The state of a ray query. Queries are named by an index; where it is constant, this ends up in registers.
#ifndef COPPICE_STATE_GLSL
#define COPPICE_STATE_GLSL

#include "../lib/structure.glsl"
#include "../trace/ray.glsl"

#ifndef COPPICE_QUERY_COUNT
#define COPPICE_QUERY_COUNT 1
#endif

// As SPIR-V's ray flags.
const uint COPPICE_RAY_OPAQUE = 0x1u;
const uint COPPICE_RAY_NO_OPAQUE = 0x2u;
const uint COPPICE_RAY_FIRST_HIT = 0x4u;
const uint COPPICE_RAY_CULL_BACK = 0x10u;
const uint COPPICE_RAY_CULL_FRONT = 0x20u;
const uint COPPICE_RAY_CULL_OPAQUE = 0x40u;
const uint COPPICE_RAY_CULL_NO_OPAQUE = 0x80u;
const uint COPPICE_RAY_SKIP_TRIANGLES = 0x100u;
const uint COPPICE_RAY_SKIP_BOXES = 0x200u;

// As VkGeometryInstanceFlagBitsKHR.
const uint COPPICE_INSTANCE_CULL_DISABLE = 0x1u;
const uint COPPICE_INSTANCE_FLIP_FACING = 0x2u;
const uint COPPICE_INSTANCE_OPAQUE = 0x4u;
const uint COPPICE_INSTANCE_NO_OPAQUE = 0x8u;
// The traversal's own, in the same word.
const uint COPPICE_LAST_INSTANCE = 0x10u; // the traversal ends with the present BVH
const uint COPPICE_TESTED_FIRST = 0x20u;  // the next leaf's first triangle has been tested
const uint COPPICE_BEFORE_TLAS = 0x40u;   // the ray has taken no step yet

// The low two bits are SPIR-V's type of a committed intersection.
const uint COPPICE_HIT_TRIANGLE = 0x1u;
const uint COPPICE_HIT_AABB = 0x2u;
const uint COPPICE_HIT_FRONT = 0x4u;
const uint COPPICE_HIT_OPAQUE = 0x8u;
const uint COPPICE_HIT_SECOND = 0x10u;
const uint COPPICE_HIT_ROTATIONS = 0xfu << COPPICE_LEAF_TURN_SHIFT; // as in the flags of the leaf

struct CoppiceHit {
    float t;
    vec2 weights;
    uint bits;
    uint primitive;
    uint geometry;
    uint leaf_block;
    uint instance_block; // from coppice_tlas
};

const CoppiceHit COPPICE_NO_HIT = CoppiceHit(0.0, vec2(0.0), 0u, 0u, 0u, 0u, 0u);

// A group is the children of one node that are still to be visited: where the first is stored, and then
// a bit for each below the node's ranks. A child has its bit at its slot xor the ray's octant, which makes
// the highest bit the nearest.
struct CoppiceQuery {
    uint flags;
    float tmin;
    float tmax; // the t of the committed hit, if there is one

    uvec2 structure;     // the TLAS or BLAS being traversed
    uint instance_block; // zero while that is the TLAS
    uint instance_flags;
    CoppicePreparedRay ray;
    uvec2 nodes;
    uvec2 leaves;
    uvec2 queued_leaves; // the next group of leaves
    uint depth;

    CoppiceHit candidate;
};

#ifdef COPPICE_SHARED_STACK_INVOCATIONS

// The groups of a workgroup's only query are in shared memory. The rest of its stack has constant indices, and so ends
// up in registers.
const uint COPPICE_STACK_DEPTH = COPPICE_SHARED_STACK_BYTES / 16u - 1u;
const uint COPPICE_WORLD_RAY = 0u;
shared uvec2 coppice_shared_groups[2u * (COPPICE_STACK_DEPTH + 1u)][COPPICE_SHARED_STACK_INVOCATIONS];
#define COPPICE_STACKED_GROUP(q, entry) coppice_shared_groups[entry][gl_LocalInvocationIndex]

#else

// NVIDIA's driver allows a shader some 15 KiB of private memory, so many queries get shallower stacks and leave
// a fifth of that to the application. A query takes at most 240 bytes, and 16 for each step of depth.
// A depth of 12 traces within 1% of one of 64, while 4 loses a fifth or more on scattered rays (docs/performance.md).
const uint COPPICE_BYTES_PER_QUERY = 12288u / uint(COPPICE_QUERY_COUNT);
const uint COPPICE_DEPTH_THAT_FITS = COPPICE_BYTES_PER_QUERY > 256u ? (COPPICE_BYTES_PER_QUERY - 240u) / 16u : 1u;
const uint COPPICE_STACK_DEPTH = COPPICE_DEPTH_THAT_FITS < 12u ? COPPICE_DEPTH_THAT_FITS : 12u;
// The stack is in memory, and so it also takes what the loop seldom needs, to spare registers.
const uint COPPICE_WORLD_RAY = 2u * (COPPICE_STACK_DEPTH + 1u);
#define COPPICE_STACKED_GROUP(q, entry) coppice_stacks[q][entry]

#endif

// Each level of structure has COPPICE_STACK_DEPTH groups and a cursor. COPPICE_TLAS_STATE keeps the TLAS's groups of
// nodes and leaves while the ray is inside an instance, then its depth and the world ray's octant beside the cull mask.
const uint COPPICE_TLAS_ADDRESS = COPPICE_WORLD_RAY + 3u;
const uint COPPICE_COMMITTED = COPPICE_TLAS_ADDRESS + 1u;
const uint COPPICE_TLAS_STATE = COPPICE_COMMITTED + 4u;
const uint COPPICE_DEPTH_AND_MASK = COPPICE_TLAS_STATE + 2u;

// The y of the committed hit's last entry says how far a ray has come with the stale instances of traverse.glsl.
// Once the ray is in the plain TLAS, that one's block is above the flag.
const uint COPPICE_STALE = COPPICE_COMMITTED + 3u;
const uint COPPICE_MET_STALE = 1u;

CoppiceQuery coppice_queries[COPPICE_QUERY_COUNT];
uvec2 coppice_stacks[COPPICE_QUERY_COUNT][COPPICE_DEPTH_AND_MASK + 1u];

#define QUERY coppice_queries[q]
#define STACK coppice_stacks[q]

// These two add `zero` to their indices, for the reason that coppice_query_initialize gives.
void coppice_set_world(const uint q, const uint zero, const uvec2 tlas, const vec3 origin, const vec3 direction)
{
    STACK[zero + COPPICE_WORLD_RAY] = floatBitsToUint(origin.xy);
    STACK[zero + COPPICE_WORLD_RAY + 1u] = floatBitsToUint(vec2(origin.z, direction.x));
    STACK[zero + COPPICE_WORLD_RAY + 2u] = floatBitsToUint(direction.yz);
    STACK[zero + COPPICE_TLAS_ADDRESS] = tlas;
}

vec3 coppice_query_world_origin(const uint q)
{
    return uintBitsToFloat(uvec3(STACK[COPPICE_WORLD_RAY], STACK[COPPICE_WORLD_RAY + 1u].x));
}

vec3 coppice_query_world_direction(const uint q)
{
    return uintBitsToFloat(uvec3(STACK[COPPICE_WORLD_RAY + 1u].y, STACK[COPPICE_WORLD_RAY + 2u]));
}

uvec2 coppice_tlas(const uint q)
{
    return STACK[COPPICE_TLAS_ADDRESS];
}

void coppice_set_committed(const uint q, const CoppiceHit hit)
{
    QUERY.tmax = hit.t;
    STACK[COPPICE_COMMITTED] = floatBitsToUint(hit.weights);
    STACK[COPPICE_COMMITTED + 1u] = uvec2(hit.bits, hit.instance_block);
    STACK[COPPICE_COMMITTED + 2u] = uvec2(hit.primitive, hit.geometry);
    STACK[COPPICE_COMMITTED + 3u].x = hit.leaf_block;
}

// Sets only the hit's type, and what the getters make addresses of.
void coppice_commit_nothing(const uint q, const uint zero, const float tmax)
{
    QUERY.tmax = tmax;
    STACK[zero + COPPICE_COMMITTED + 1u] = uvec2(0u);
    STACK[zero + COPPICE_COMMITTED + 3u].x = 0u;
}

CoppiceHit coppice_committed(const uint q)
{
    return CoppiceHit(QUERY.tmax, uintBitsToFloat(STACK[COPPICE_COMMITTED]), STACK[COPPICE_COMMITTED + 1u].x,
                      STACK[COPPICE_COMMITTED + 2u].x, STACK[COPPICE_COMMITTED + 2u].y,
                      STACK[COPPICE_COMMITTED + 3u].x, STACK[COPPICE_COMMITTED + 1u].y);
}

#undef QUERY
#undef STACK

#endif
