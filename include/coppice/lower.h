/* Lowers the ray queries of a SPIR-V module to calls of Coppice's traversal, for a device that has neither
 * ray tracing nor the layer. It needs no device, and any thread may call it. See docs/library.md. */
#ifndef COPPICE_LOWER_H
#define COPPICE_LOWER_H

#include "coppice/coppice.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each acceleration structure descriptor becomes a storage buffer of at least this size, from which shaders
 * read only a TLAS's address, at this offset. The start of a TLAS is such a buffer. */
#define COPPICE_TLAS_DESCRIPTOR_SIZE 64u
#define COPPICE_TLAS_DESCRIPTOR_ADDRESS_OFFSET 56u

typedef struct CoppiceLowerInfo {
    size_t size;
    /* As in VkShaderModuleCreateInfo: the size is in bytes. */
    size_t code_size;
    const uint32_t *code;
    /* The rest is optional, and as in CoppiceDeviceInfo. */
    const VkAllocationCallbacks *allocator;
    void (*log)(void *user, CoppiceLogLevel level, const char *line);
    void *log_user;
} CoppiceLowerInfo;

typedef struct CoppiceSpirv {
    size_t code_size;
    uint32_t *code;
} CoppiceSpirv;

/* A module with nothing to lower is copied. One that is malformed, cannot be lowered or has a stage of a ray
 * tracing pipeline gives VK_ERROR_INVALID_SHADER_NV. A failure logs one line, and zeroes *lowered. */
COPPICE_API VkResult coppice_lower_spirv(const CoppiceLowerInfo *info, CoppiceSpirv *lowered);

/* With the allocator that it was lowered with. Zeroes *spirv, which may be zero already. */
COPPICE_API void coppice_spirv_free(CoppiceSpirv *spirv, const VkAllocationCallbacks *allocator);

#ifdef __cplusplus
}
#endif

#endif
