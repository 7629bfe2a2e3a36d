/* Puts a geometry into device memory as its layout asks. */
#ifndef CONFORMANCE_INPUT_H
#define CONFORMANCE_INPUT_H

#include "buffer.h"
#include "geometry.h"

typedef enum Encoding {
    ENCODING_FLOAT,
    ENCODING_SNORM,
    ENCODING_UNORM,
} Encoding;

typedef struct VertexFormat {
    VkFormat format;
    Encoding encoding;
    uint32_t components, bits;
} VertexFormat;

/* The first MANDATORY_FORMAT_COUNT are those that every implementation has. */
enum {
    VERTEX_FORMAT_COUNT = 19,
    MANDATORY_FORMAT_COUNT = 6
};
extern const VertexFormat vertex_formats[VERTEX_FORMAT_COUNT];

/* What a vertex becomes when it is stored in a format and read back. */
Vec vertex_as_stored(VkFormat format, Vec vertex);

typedef struct Input {
    /* The vertices, AABBs or instances; the indices or pointers; the transform. */
    Buffer data, indices, transform;
} Input;

VkAccelerationStructureInstanceKHR instance_record(const Instance *instance);

/* With no addresses, as a size query takes it. */
VkAccelerationStructureGeometryKHR input_describe(const Geometry *geometry);
/* Adds the addresses to such a description. */
Input input_upload(const Geometry *geometry, VkAccelerationStructureGeometryKHR *description,
                   VkAccelerationStructureBuildRangeInfoKHR *range);

#endif
