#include "spirv/lower.h"

SpirvWords spirv_trace_library(void)
{
    static const uint32_t words[] = {
#include "trace_library.inc"
    };
    return (SpirvWords){words, sizeof words / sizeof *words};
}

SpirvWords spirv_trace_library_int64(void)
{
    static const uint32_t words[] = {
#include "trace_library_int64.inc"
    };
    return (SpirvWords){words, sizeof words / sizeof *words};
}
