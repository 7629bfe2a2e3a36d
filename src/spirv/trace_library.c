#include "spirv/lower.h"

SpirvWords spirv_trace_library(void)
{
    static const uint32_t words[] = {
#include "trace_library.inc"
    };
    return (SpirvWords){words, sizeof words / sizeof *words};
}
