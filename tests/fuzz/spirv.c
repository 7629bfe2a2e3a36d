/* A libFuzzer target. The input is a module, which is lowered, and also optimized as it is. */
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/optimize/optimize.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    uint32_t *words = count ? malloc(count * sizeof *words) : NULL;
    if (!words)
        return 0;
    memcpy(words, data, count * sizeof *words);

    SpirvTraceLibrary library = spirv_trace_library(SPIRV_FORM_32_BIT);
    library.max_shared_stack_bytes = 16384;
    SpirvResult result;
    SpirvStatus status = spirv_lower((SpirvWords){words, count}, library, NULL, &result);
    if ((status == SPIRV_REFUSED) != (result.error[0] != 0) ||
        (status == SPIRV_LOWERED) != (result.count != 0))
        abort();
    spirv_result_free(&result, NULL);

    result = (SpirvResult){0};
    Context context = {.result = &result, .status = SPIRV_LOWERED};
    Module *module = module_read(&context, (SpirvWords){words, count});
    free(words);
    if (module) {
        optimize_module(module);
        module_write(module);
    }
    context_release(&context);
    if (context_ok(&context) != (result.count != 0))
        abort();
    spirv_result_free(&result, NULL);
    return 0;
}
