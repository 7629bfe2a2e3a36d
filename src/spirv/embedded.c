/* The compiled GLSL that is linked with applications' shaders. */
#include "spirv/ray_pipeline.h"

static const uint32_t trace_library[] = {
#include "trace_library.inc"
};
static const uint32_t trace_library_64_bit[] = {
#include "trace_library_64_bit.inc"
};
static const uint32_t trace_library_shared_stack[] = {
#include "trace_library_shared_stack.inc"
};
static const uint32_t ray_runtime[] = {
#include "ray_runtime.inc"
};
static const uint32_t ray_runtime_64_bit[] = {
#include "ray_runtime_64_bit.inc"
};

#define WORDS(array)                                                                                         \
    {                                                                                                        \
        array, sizeof(array) / sizeof *(array)                                                               \
    }

static const struct {
    SpirvWords trace_library, ray_runtime;
} forms[] = {
    [SPIRV_FORM_32_BIT] = {WORDS(trace_library), WORDS(ray_runtime)},
    [SPIRV_FORM_64_BIT] = {WORDS(trace_library_64_bit), WORDS(ray_runtime_64_bit)},
};

SpirvTraceLibrary spirv_trace_library(SpirvForm form)
{
    return (SpirvTraceLibrary){forms[form].trace_library,
                               .with_shared_stack = WORDS(trace_library_shared_stack)};
}

SpirvWords spirv_ray_runtime(SpirvForm form)
{
    return forms[form].ray_runtime;
}
