/* The functions of coppice/lower.h. No driver follows to find fault with a module, so unlike the layer they
 * read the whole of one that has nothing to lower. */
#include "coppice/lower.h"
#include "shared/tlas_descriptor.h"
#include "spirv/ir/read.h"
#include "spirv/ray_pipeline.h"

#include <string.h>

_Static_assert(COPPICE_TLAS_DESCRIPTOR_SIZE == TLAS_DESCRIPTOR_RANGE &&
                   COPPICE_TLAS_DESCRIPTOR_ADDRESS_OFFSET == TLAS_DESCRIPTOR_ADDRESS_OFFSET,
               "engines bind what the public header says");

static VkResult report(const CoppiceLowerInfo *info, VkResult result, const char *line)
{
    if (info->log)
        info->log(info->log_user, COPPICE_LOG_ERROR, line);
    return result;
}

/* SPIRV_LOWERED if the module is whole, and one that the result can stand for. */
static SpirvStatus check_module(const CoppiceLowerInfo *info, SpirvWords code, SpirvResult *result)
{
    Context context = {info->allocator, result, .status = SPIRV_LOWERED};
    if (info->code_size % sizeof *code.words)
        context_refuse(&context, "%zu bytes are not a whole number of words", info->code_size);
    const Module *module = module_read(&context, code);
    if (module && !module->sections[SECTION_ENTRY_POINTS].first)
        context_refuse(&context, "the module has no entry point");
    if (module && spirv_has_ray_stages(code))
        context_refuse(&context, "the module has a stage of a ray tracing pipeline, which needs the layer");
    context_release(&context);
    return context.status;
}

static SpirvStatus copy_module(const CoppiceLowerInfo *info, SpirvWords code, SpirvResult *result)
{
    Context context = {info->allocator, result, .status = SPIRV_LOWERED};
    result->words = context_allocate_result(&context, info->code_size);
    result->count = code.count;
    if (result->words)
        memcpy(result->words, code.words, info->code_size);
    return context.status;
}

VkResult coppice_lower_spirv(const CoppiceLowerInfo *info, CoppiceSpirv *lowered)
{
    *lowered = (CoppiceSpirv){0};
    if (info->size != sizeof *info)
        return report(info, VK_ERROR_INITIALIZATION_FAILED,
                      "CoppiceLowerInfo has a size that version " COPPICE_VERSION " does not know");
    if (!info->code)
        return report(info, VK_ERROR_INITIALIZATION_FAILED, "CoppiceLowerInfo lacks its code");

    const SpirvWords code = {info->code, info->code_size / sizeof *info->code};
    SpirvResult result = {0};
    SpirvStatus status = check_module(info, code, &result);
    if (status == SPIRV_LOWERED)
        status = spirv_lower(code, spirv_trace_library(SPIRV_FORM_32_BIT), info->allocator, &result);
    if (status == SPIRV_UNCHANGED)
        status = copy_module(info, code, &result);

    if (status == SPIRV_OUT_OF_MEMORY)
        return report(info, VK_ERROR_OUT_OF_HOST_MEMORY, "out of memory");
    if (status == SPIRV_REFUSED)
        return report(info, VK_ERROR_INVALID_SHADER_NV, result.error);
    *lowered = (CoppiceSpirv){result.count * sizeof *result.words, result.words};
    return VK_SUCCESS;
}

void coppice_spirv_free(CoppiceSpirv *spirv, const VkAllocationCallbacks *allocator)
{
    context_free_result(allocator, spirv->code);
    *spirv = (CoppiceSpirv){0};
}
