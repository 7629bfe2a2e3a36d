/* The arguments of hit_objects.glsl, which say what becomes of the invocation's ray. */
#ifndef CONFORMANCE_RAYS_HIT_OBJECTS_H
#define CONFORMANCE_RAYS_HIT_OBJECTS_H

#define PLAIN_TRACE 0u
#define TRACE_THEN_EXECUTE 1u
#define LOG_GETTERS 2u
#define LOG_RECORD 3u
#define RECORD_MISS 4u
#define RECORD_EMPTY 5u
#define EXECUTE_TWO_BACKWARD 6u
#define COUNT_LEVELS 7u

/* Only with the NV extension. */
#define RECORD_HIT 8u
#define RECORD_HIT_WITH_INDEX 9u
#define RECORD_HIT_OF_NO_INSTANCE 10u

/* Only with the EXT extension. */
#define FUSE_EXECUTION 11u
#define FUSE_ALL 12u
#define RECORD_FROM_QUERY 13u
#define EXECUTE_MISS_INDEX 14u
#define LOG_VERTICES 15u
#define RECORD_TWO_QUERIES 16u

/* The group of the callable shader. */
#define PROBED_CALLABLE 8u

#endif
